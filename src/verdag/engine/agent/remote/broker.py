"""The Celery application that servers and workers share. A message holds an attempt's token and nothing else."""

import ssl
from typing import Any
from urllib.parse import urlsplit

from verdag.core.model.errors import InvalidInput
from verdag.settings import Settings

TASK = "verdag.attempt"
SOCKET_SECONDS = 10
_VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}  # Celery's default checks nothing


def celery_app(settings: Settings) -> Any:
    try:
        import redis  # noqa: F401  (Celery would miss it only on connecting)
        from celery import Celery
    except ImportError:
        raise InvalidInput("Celery is not installed.", "Install Verdag with its `celery` extra.") from None
    url = _broker_url(settings)
    app = Celery("verdag", set_as_current=False, fixups=[])
    app.conf.update(
        # Unlike `broker_url`, these two are not overridden by a CELERY_BROKER_URL that was meant for something else.
        broker_read_url=url,
        broker_write_url=url,
        broker_use_ssl=url.startswith("rediss:") and _VERIFIED,
        broker_transport_options={
            "global_keyprefix": "verdag:",
            "visibility_timeout": settings.visibility_timeout,
            "socket_timeout": SOCKET_SECONDS,
            "socket_connect_timeout": SOCKET_SECONDS,
            "socket_keepalive": True,
            "max_retries": 0,  # of a sender, which has retries of its own
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        task_ignore_result=True,
        task_publish_retry=False,
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


def _broker_url(settings: Settings) -> str:
    url = (settings.broker_url or "").strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0
        usable = usable and (parts.path.strip("/") or "0").isdecimal()
    except ValueError:
        usable = False
    if not usable:
        problem = "a Redis URL" if url else "set"
        raise InvalidInput(f"VERDAG_BROKER_URL is not {problem}.", "Write it like redis://:password@host:6379/0.")
    return parts.geturl()
