"""When a failed try is followed by the next."""

import math
import zlib
from datetime import timedelta

from verdag.core.model.instances import Instance
from verdag.core.model.spec import TaskSpec

LONGEST_BACKOFF = 24 * 3600


def retry_delay(task: TaskSpec, instance: Instance, run_uid: str) -> timedelta:
    """With backoff, try n waits between d and 2d, where d = retry_delay * factor ** (n - 1), as in Airflow.

    The spread keeps tasks that failed together from retrying together. It is a hash, so it can be computed again.
    """
    factor = task.retry_exponential_backoff
    if factor in (0, 1):
        return timedelta(seconds=task.retry_delay)
    try:
        least = max(1, math.ceil(task.retry_delay * factor ** (instance.try_number - 1)))
    except OverflowError:
        least = LONGEST_BACKOFF
    spread = zlib.crc32(f"{run_uid}/{instance.label}/{instance.try_number}".encode()) % least
    return timedelta(seconds=min(least + spread, LONGEST_BACKOFF, task.max_retry_delay or LONGEST_BACKOFF))
