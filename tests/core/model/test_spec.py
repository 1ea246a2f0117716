import json

import jsonschema
import pytest

from verdag.core.model.errors import VerdagError
from verdag.core.model.spec_format import canonical_json, graph_revision, json_schema, parse_spec, spec_hash, to_json

PICK = {"task_id": "pick", "type": "python", "entrypoint": "jobs:pick", "branch": {"kind": "short_circuit"}}
LOAD = {"task_id": "load", "type": "bash", "command": "true", "depends_on": ["pick"], "retries": 2, "retry_delay": 30}


def document(*tasks, **fields):
    return {"schema_version": "1.0", "dag_id": "nightly", "tasks": tasks or (PICK, LOAD), **fields}


def spec(*tasks, **fields):
    return parse_spec(json.dumps(document(*tasks, **fields)), "dag.json")


def test_the_canonical_form_and_its_hash_never_change():
    assert canonical_json(spec()) == (
        b'{"dag_id":"nightly","requires":["branching"],"schema_version":"1.0","tasks":['
        b'{"command":"true","depends_on":["pick"],"retries":2,"retry_delay":30,"task_id":"load","type":"bash"},'
        b'{"branch":{"kind":"short_circuit"},"entrypoint":"jobs:pick","task_id":"pick","type":"python"}]}'
    )
    assert spec_hash(spec()) == "9c5176b2a2bf210f2285d1f074c6fc16df928377d266b47d7f76f68e70aabea2"


def test_order_defaults_and_about_leave_the_hash_alone():
    branch = {"kind": "short_circuit", "ignore_downstream_trigger_rules": True}
    spelled_out = {**PICK, "branch": branch, "depends_on": [], "trigger_rule": "all_success", "retry_delay": 300}
    other = spec({**LOAD, "retry_delay": 30.0, "pool": "default_pool"}, spelled_out, about={"description": "x"})
    assert spec_hash(other) == spec_hash(spec())


@pytest.mark.parametrize("change", [{"trigger_rule": "all_done"}, {"depends_on": []}, {"retries": 3}])
def test_behaviour_changes_the_hash(change):
    assert spec_hash(spec(PICK, LOAD | change)) != spec_hash(spec())


def test_the_revision_is_the_tag_or_else_the_hash():
    assert graph_revision(spec(about={"tags": ["daily", "graph_revision:v7"]})) == "v7"
    assert graph_revision(spec()) == spec_hash(spec())


def test_what_is_printed_reads_back_and_fits_the_schema():
    printed = to_json(spec())
    assert parse_spec(printed, "dag.json") == spec()
    assert json.loads(printed)["tasks"][0]["branch"]["ignore_downstream_trigger_rules"] is True
    jsonschema.validate(json.loads(printed), json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**json.loads(printed), "colour": "red"}, json_schema())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding):
    saved = json.dumps(document(), indent=2).replace("\n", "\r\n").encode(encoding)
    assert parse_spec(saved, "dag.json") == spec()


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (document(colour="red"), "unknown field `colour`"),
        (document(PICK | {"retry": 1}), "unknown field `retry`"),
        (document(PICK | {"branch": {"kind": "branch", "ignore_downstream_trigger_rules": True}}), "unknown field"),
        (document(PICK | {"trigger_rule": "most_success"}), "most_success"),
        (document(PICK, PICK), "used twice"),
        (document(LOAD), "`pick`, which is not a task"),
        (document(PICK | {"depends_on": ["load"]}, LOAD), "cycle: "),
        (document(PICK | {"entrypoint": None}), "has no `entrypoint`"),
        (document(PICK | {"command": "ls"}), "Only a bash task"),
        (document(PICK | {"task_id": "../up"}), "task_id"),
        (document(schema_version="2.0", novelty=1), 'schema_version "2.0"'),
        (document(requires=["teleporting"], novelty=1), "needs teleporting"),
        ([], "Expected `object`"),
    ],
)
def test_a_wrong_spec_is_refused_by_its_cause(wrong, words):
    with pytest.raises(VerdagError) as refusal:
        parse_spec(json.dumps(wrong), "dag.json")
    assert words in str(refusal.value)
    assert refusal.value.remedy


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"a": 1, "a": 2}', "given twice"),
        ("[" * 100_000, "nests deeper"),
        ('["\\ud800"]', "surrogate"),
        ("", "line 1"),
    ],
)
def test_wrong_json(text, words):
    with pytest.raises(VerdagError, match=words):
        parse_spec(text, "dag.json")
