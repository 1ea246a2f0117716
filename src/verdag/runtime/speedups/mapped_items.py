"""An instance of a mapped task fetches only its own item.

The SDK fetches and deserialises the whole list in each instance, which takes time in the square of its length.
It only asks the list for its length and for one item, so a stand-in that fetches on demand will do.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

from airflow.sdk.bases.xcom import BaseXCom
from airflow.sdk.execution_time import comms as sdk
from airflow.sdk.execution_time import task_runner
from airflow.sdk.execution_time.xcom import XCom
from airflow.sdk.serde import deserialize

from verdag.extractor.targets import Target

_INPUTS = "airflow.sdk.definitions._internal.expandinput"
_ARGUMENTS = "airflow.sdk.definitions.xcom_arg"
_EXPAND = Target(f"{_INPUTS}:DictOfListsExpandInput.resolve", "Marks the time in which `expand` picks its item.")
_EXPAND_KWARGS = Target(f"{_INPUTS}:ListOfDictsExpandInput.resolve", "Marks the same for `expand_kwargs`.")
_COMBINERS = [
    Target(f"{_ARGUMENTS}:{kind}XComArg.resolve", "Marks that a dict is needed whole.")
    for kind in ("Map", "Zip", "Concat")
]
_PULL = Target(f"{_ARGUMENTS}:PlainXComArg.resolve", "It fetches the whole list.")

_expanding = ContextVar("expanding", default=False)
# Only `expand` itself takes a dict as a list of pairs. `expand_kwargs`, `map`, `zip` and `concat` need the dict.
_takes_pairs = ContextVar("takes_pairs", default=False)


class _GetItem(sdk.GetXCom):
    item: int
    pairs: bool


class _Items(Sequence[Any]):
    def __init__(self, asked: _GetItem, answer: Any) -> None:
        self._asked, self._answer = asked, answer

    def __len__(self) -> int:
        return int(self._answer["length"])

    def __getitem__(self, index: Any) -> Any:
        index = range(len(self))[index]
        answer = (
            self._answer if index == self._asked.item else _ask(self._asked.model_copy(update={"item": index})).root
        )
        found: Any = deserialize(answer["found"][0])
        return tuple(found) if answer["pairs"] else found


def install() -> None:
    for target in (_EXPAND, _EXPAND_KWARGS):
        target.wrap(partial(_setting, _expanding, True))
    for target in (_EXPAND, _EXPAND_KWARGS, *_COMBINERS):
        target.wrap(partial(_setting, _takes_pairs, target is _EXPAND))
    _PULL.wrap(_resolve)


def _setting(flag: ContextVar[bool], value: bool, original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    before = flag.set(value)
    try:
        return original(*args, **kwargs)
    finally:
        flag.reset(before)


def _resolve(original: Callable[..., Any], argument: Any, context: Any) -> Any:
    producer, ti = argument.operator, context["ti"]
    # What a custom backend stores may only name the list, and a mapped producer's results are fetched lazily already.
    if not _expanding.get() or XCom is not BaseXCom or producer.is_mapped or producer.get_closest_mapped_task_group():
        return original(argument, context)
    asked = _GetItem(
        key=argument.key,
        dag_id=ti.dag_id,
        run_id=ti.run_id,
        task_id=producer.task_id,
        item=ti.map_index,
        pairs=_takes_pairs.get(),
    )
    reply = _ask(asked)
    if isinstance(reply, sdk.XComSequenceIndexResult):
        return _Items(asked, reply.root)
    return original(argument, context) if reply.value is None else deserialize(reply.value)


def _ask(request: _GetItem) -> Any:
    return task_runner.SUPERVISOR_COMMS.send(request)
