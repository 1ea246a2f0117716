"""Which operators can skip others."""

from __future__ import annotations

from .airflow_names import SkipMixin


class ShortCircuits(SkipMixin):
    """Marks an operator of ours that acts as a ShortCircuitOperator without being one."""

    ignore_downstream_trigger_rules = True
