"""The manual says what the code does."""

import json
import re
import shlex
import shutil

import pytest

from scripts.generate_docs import GENERATED, parts, refreshed
from scripts.state_diagrams import diagram
from tests.support.cli import ROOT, verdag
from verdag.core.model import limits
from verdag.core.model.states import RunState
from verdag.settings import Settings, variable_for

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]


def page(name):
    return (DOCS / "reference" / f"{name}.md").read_text()


@pytest.mark.slow
def test_the_readmes_commands_print_what_it_shows(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    sessions = "".join(re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL))
    examples = re.findall(r"^\$ verdag (.*)\n((?:[^$].*\n)*)", sessions, re.MULTILINE)
    assert len(examples) >= 4
    for arguments, shown in examples:
        done = verdag(*shlex.split(arguments), cwd=tmp_path)
        assert done.returncode == (2 if shown else 0), done.stderr
        for passage in shown.split("…\n"):
            assert passage in done.stdout


def test_the_tables_and_diagrams_are_those_of_the_code():
    texts = {path: path.read_text() for path in PAGES}
    assert sorted(name for text in texts.values() for _, name, _ in GENERATED.findall(text)) == sorted(parts())
    assert [path for path, text in texts.items() if refreshed(text) != text] == [], "run `make docs`"


def test_a_diagram_has_every_move_and_draws_one_from_every_state_once():
    queued, running, success, failed = RunState
    drawn = diagram({queued: {running, failed}, running: {success, failed}, success: {failed}})
    assert re.findall(r"(\w+) --> (\w+)", drawn) == [("queued", "running"), ("running", "success"), ("any", "failed")]


def test_every_setting_is_listed_with_its_number():
    listed = dict(re.findall(r"^\| `(VERDAG_\w+)` \|(.*?)\|", page("settings"), re.MULTILINE))
    assert set(listed) == set(map(variable_for, Settings.__struct_fields__))
    for name in Settings.__struct_fields__:
        if isinstance(default := getattr(Settings(), name), int | float):
            assert json.loads(listed[variable_for(name)].strip(" `")) == default


def size(count):
    return f"{count / limits.MIB:g} MiB" if count >= limits.MIB else f"{count / limits.KIB:g} KiB"


def test_every_limit_is_listed_with_its_value():
    values = {name: value for name, value in vars(limits).items() if name.isupper() and name not in ("KIB", "MIB")}
    expected = {name: size(value) if "BYTES" in name else f"{value:,}" for name, value in values.items()}
    assert dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", page("limits"), re.MULTILINE)) == expected


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", re.sub(r"\]\([^)]*\)", "", prose(path)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(path):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(path)):
        file, _, anchor = target.partition("#")
        yield (path.parent / file).resolve() if file else path, anchor


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_every_link_and_anchor_leads_somewhere(path):
    assert [file for file, _ in links(path) if not file.exists()] == []
    assert [(file, anchor) for file, anchor in links(path) if anchor and anchor not in anchors(file)] == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {file for file, _ in links(index)} == {index}


def test_every_page_that_the_source_names_exists():
    files = [file for folder in ("src", "scripts") for file in (ROOT / folder).rglob("*.py")]
    named = {name for file in files for name in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text())}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
