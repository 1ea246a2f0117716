"""Every runtime process is one of these, and differs from the others only in the orders that it gets."""

import os
import signal
import sys
import traceback
from typing import NoReturn

from airflow.configuration import conf
from airflow.sdk._shared.secrets_masker import RedactedIO, mask_secret
from airflow.sdk.execution_time import supervisor

from verdag.core.model import wire
from verdag.runtime import exit_handlers, forkserver, importing, logs, server_secrets
from verdag.runtime.channel import AgentGone, Channel
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.sdk.comms import Comms
from verdag.runtime.speedups import mapped_items, prefault, sdk_caches, warmup
from verdag.runtime.task import callbacks, skipping, triggers
from verdag.runtime.task.attempt import Attempt, install_hooks


class MainLoop:
    def __init__(self, channel: Channel, *, foreground: bool) -> None:
        self._channel = channel
        self._comms = Comms(channel)
        self._loaded: LoadedFile | None = None
        self._has_worked = False  # a fork that never got a task has nothing to tidy up
        supervisor.block_orm_access()  # type: ignore[no-untyped-call]
        _mask_configured_secrets()
        logs.configure(readable=foreground)
        if foreground:  # no agent stands between this process and the terminal
            sys.stdout = RedactedIO()  # type: ignore[no-untyped-call]
        sdk_caches.install()
        skipping.install()
        mapped_items.install()
        install_hooks()
        warmup.warm_up()

    def work(self) -> NoReturn:
        try:
            self._greet()
            while self._obey(self._channel.receive()):
                pass
        except AgentGone:
            if self._has_worked:
                exit_handlers.run_briefly()
            forkserver.end_with_descendants()
        except KeyboardInterrupt:
            os._exit(128 + signal.SIGINT)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os.nice(19)  # freeing this process's memory must not hold up the next task
        os._exit(0)

    def _greet(self) -> None:
        self._comms = Comms(self._channel)
        self._comms.install()
        self._channel.send(wire.Hello(os.getpid()))
        self._comms.share_secrets(wait=False)

    def _obey(self, order: wire.Order) -> bool:
        """Whether to wait for another order."""
        match order:
            case wire.RunAttempt(assignment, reuse):
                assert self._loaded
                self._has_worked = True
                attempt = Attempt(assignment, self._comms, self._loaded)
                if not self._finish(reusable=attempt.run() and reuse):
                    return False
                attempt.forget()
            case wire.CallBack(callback):
                assert self._loaded
                callbacks.call(callback, self._loaded)
                return self._finish(reusable=False)
            case wire.LookUp():
                self._channel.send(server_secrets.look_up(order))
            case wire.Load():
                self._has_worked = True
                self._loaded = importing.load(order, self._channel)
            case wire.ServeForks():
                self._breed()
            case wire.RunTrigger():
                triggers.serve(self._channel, order)
            case wire.Restart():
                self._restart()
        return True

    def _breed(self) -> None:
        """Returns in each child."""
        pages = prefault.WrittenPages()
        if self._loaded:
            sdk_caches.prepare(self._loaded)
            pages.scout(warmup.run_warmup_task)
        exit_handlers.keep_shared_objects()
        self._channel = forkserver.serve_forks(self._channel)
        self._has_worked = False
        pages.copy()
        self._greet()

    def _finish(self, *, reusable: bool) -> bool:
        if not reusable:
            exit_handlers.run()
        forkserver.flush_output()
        self._channel.send(wire.Done(reusable))
        return reusable

    def _restart(self) -> NoReturn:
        descriptor = self._channel.socket.fileno()
        os.set_inheritable(descriptor, True)
        os.execv(sys.executable, [sys.executable, "-P", "-m", wire.RUNTIME_MODULE, str(descriptor), *sys.argv[2:]])


def _mask_configured_secrets() -> None:
    """Such as AIRFLOW__SMTP__SMTP_PASSWORD. Airflow's own way would also run each setting's `_cmd`."""
    for section, key in conf.sensitive_config_values:
        if section != "database" and (value := os.environ.get(f"AIRFLOW__{section}__{key}".upper())):
            mask_secret(value)
