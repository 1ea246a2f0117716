from datetime import timedelta

import pytest

from tests.support.engine import EPOCH
from verdag.core.model.evidence import TaskEvidence
from verdag.core.model.topology import TaskShape, Topology
from verdag.gate.sources.rest_versions import _likely_setups
from verdag.gate.sources.try_times import overtaken


@pytest.mark.parametrize(("mapped", "outdated"), [(True, ["etl.load[0]", "etl.load[1]"]), (False, ["etl.load[1]"])])
def test_indexes_are_paired_only_in_a_mapped_group(mapped, outdated):
    shapes = Topology([TaskShape("etl.extract", mapped=mapped), TaskShape("etl.load", ("etl.extract",), mapped=mapped)])
    rows = [
        TaskEvidence(task_id=name, map_index=at, state="success", try_number=1)
        for name in shapes.tasks
        for at in (0, 1)
    ]
    began = {row.key: EPOCH + timedelta(seconds=second) for row, second in zip(rows, (0, 100, 10, 10), strict=True)}
    found = overtaken(rows, began, shapes, [EPOCH + timedelta(seconds=90)])
    assert [each.row.label for each in found] == outdated


def test_a_setup_is_the_topmost_parent_of_a_teardown_and_above_another():
    parents = {"up": ["extract"], "a": ["up"], "b": ["a"], "down": ["up", "a", "b", "aside"], "alone": ["b"]}
    assert _likely_setups(parents, {"down", "alone"}) == {"up"}
