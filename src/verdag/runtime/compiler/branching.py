"""Which operators can skip others. The SDK's own flag misses some, so this goes by class."""

import functools
import inspect

from airflow.providers.standard.operators import branch as provider_branch
from airflow.providers.standard.operators.python import ShortCircuitOperator
from airflow.providers.standard.utils import skipmixin as provider_skipmixin
from airflow.sdk import BranchMixIn, SkipMixin

from verdag.core.model.spec import Branch, BranchKind, ShortCircuit, Skipper
from verdag.extractor.branching import ShortCircuits
from verdag.runtime.compiler.values import Operator, argument, class_of

_IGNORES_RULES = "ignore_downstream_trigger_rules"
# Providers' branches that use the bare mixin. They are named, so that their packages need not be installed.
_OTHER_BRANCHES = {"airflow.providers.common.sql.operators.sql.BranchSQLOperator"}
_APPROVAL = "airflow.providers.standard.operators.hitl.ApprovalOperator"  # a rejection acts as a false condition


def branch_of(operator: Operator) -> BranchKind | None:
    kind = _kind_of(class_of(operator))
    if kind is ShortCircuit:
        by_default = _APPROVAL not in _bases(class_of(operator))
        return ShortCircuit(argument(operator, _IGNORES_RULES, by_default) is True)
    return kind() if kind else None


@functools.cache
def _kind_of(operator_class: type) -> type[BranchKind] | None:
    if not issubclass(operator_class, SkipMixin | provider_skipmixin.SkipMixin):
        return None
    called = _names_in_own_methods(operator_class)
    if "skip" in called:
        return Skipper
    bases = _bases(operator_class)
    if issubclass(operator_class, ShortCircuitOperator | ShortCircuits) or _APPROVAL in bases:
        return Skipper if "skip_all_except" in called else ShortCircuit
    if issubclass(operator_class, BranchMixIn | provider_branch.BranchMixIn) or bases & _OTHER_BRANCHES:
        return Branch
    return Skipper


def _bases(operator_class: type) -> set[str]:
    return {f"{base.__module__}.{base.__qualname__}" for base in operator_class.__mro__}


def _names_in_own_methods(operator_class: type) -> set[str]:
    """A subclass of a branch or a short circuit that skips in a way of its own is neither."""
    own = [base for base in operator_class.__mro__ if not base.__module__.startswith(("airflow.", "verdag."))]
    methods = [method for base in own for method in vars(base).values() if inspect.isfunction(method)]
    return {name for method in methods for name in inspect.unwrap(method).__code__.co_names}
