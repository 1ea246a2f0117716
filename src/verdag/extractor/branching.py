"""Which operators can skip others. The SDK's own flag misses some, so this goes by class."""

from __future__ import annotations

import functools
import inspect
from typing import Any

from .airflow_names import BaseSensorOperator, SkipMixin
from .sources import OUR_MODULES
from .values import Document, Operator, argument, class_of, is_standard

BRANCH, SHORT_CIRCUIT, SKIPPER = "branch", "short_circuit", "skip"  # the kinds in a spec
_IGNORES_RULES = "ignore_downstream_trigger_rules"
# Providers' branches that use the bare mixin. They are named, so that their packages need not be installed.
_OTHER_BRANCHES = {"BranchSQLOperator"}
_APPROVAL = "ApprovalOperator"  # a rejection acts as a false condition


class ShortCircuits(SkipMixin):
    """Marks an operator of ours that acts as a ShortCircuitOperator without being one."""

    ignore_downstream_trigger_rules = True


def kind_of(operator: Operator) -> str | None:
    if is_standard(class_of(operator), "SubDagOperator") and argument(operator, "propagate_skipped_state"):
        return SKIPPER
    return _kind_of(class_of(operator))


def branch_spec(operator: Operator, kind: str | None) -> Document | None:
    if kind == SHORT_CIRCUIT:
        by_default = not is_standard(class_of(operator), _APPROVAL)
        return {"kind": kind, _IGNORES_RULES: argument(operator, _IGNORES_RULES, by_default) is True}
    return {"kind": kind} if kind else None


@functools.cache
def _kind_of(operator_class: Any) -> str | None:
    # By name, since the SDK, the standard provider and Airflow 2 each have these mixins.
    bases = {base.__name__ for base in operator_class.__mro__ if base.__module__.startswith("airflow.")}
    if "SkipMixin" not in bases:
        return None
    called = _names_in_own_methods(operator_class)
    if "skip" in called:
        return SKIPPER
    if issubclass(operator_class, ShortCircuits) or is_standard(operator_class, "ShortCircuitOperator", _APPROVAL):
        return SKIPPER if "skip_all_except" in called else SHORT_CIRCUIT
    if "BranchMixIn" in bases or bases & _OTHER_BRANCHES:
        return BRANCH
    return SKIPPER if "skip_all_except" in called or _asks_for_mixin(operator_class) else None


def _asks_for_mixin(operator_class: type) -> bool:
    """Every sensor of Airflow 2 has the mixin, and does nothing with it."""
    heirs = (base for base in operator_class.__mro__ if base is not BaseSensorOperator)
    return any(each.__name__ == "SkipMixin" for base in heirs for each in base.__bases__)


def _names_in_own_methods(operator_class: type) -> set[str]:
    """A subclass of a branch or a short circuit that skips in a way of its own is neither."""
    own = [base for base in operator_class.__mro__ if not base.__module__.startswith(("airflow.", *OUR_MODULES))]
    methods = [method for base in own for method in vars(base).values() if inspect.isfunction(method)]
    return {name for method in methods for name in inspect.unwrap(method).__code__.co_names}
