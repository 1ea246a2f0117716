"""The manual says what the code does."""

import re
import shlex
import shutil

import pytest

from scripts.rule_table import table
from tests.support.cli import ROOT, verdag
from verdag.core.model import limits
from verdag.settings import Settings, variable_for

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def test_the_readmes_commands_print_what_it_shows(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    sessions = "".join(re.findall(r"```console\n(.*?)```", PAGES[0].read_text(), re.DOTALL))
    examples = re.findall(r"^\$ verdag (.*)\n((?:[^$].*\n)*)", sessions, re.MULTILINE)
    assert len(examples) >= 4
    for arguments, shown in examples:
        done = verdag(*shlex.split(arguments), cwd=tmp_path)
        assert done.returncode == (2 if shown else 0), done.stderr
        for passage in shown.split("…\n"):
            assert passage in done.stdout


def test_the_rule_table_is_the_planners():
    assert table() in page("rules")


def test_every_setting_is_listed_with_its_number():
    listed = dict(re.findall(r"^\| `(VERDAG_\w+)` \|(.*?)\|", page("settings"), re.MULTILINE))
    assert set(listed) == set(map(variable_for, Settings.__struct_fields__))
    for name in Settings.__struct_fields__:
        if isinstance(default := getattr(Settings(), name), int | float):
            assert float(listed[variable_for(name)]) == default


def test_every_limit_is_listed_with_its_value():
    values = {name: value for name, value in vars(limits).items() if name.isupper() and name not in ("KIB", "MIB")}
    expected = {
        name: f"{value // limits.MIB} MiB" if "BYTES" in name else f"{value:,}" for name, value in values.items()
    }
    assert dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", page("limits"), re.MULTILINE)) == expected


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []
