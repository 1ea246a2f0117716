import zipfile

import pytest

from verdag.core.model.errors import InvalidInput
from verdag.dagfiles.discovery import dag_files

FILES = ["a.py", "old_a.py", "team/b.py", "team/old_b.py", "team/drafts/c.py", "drafts/d.py", "other/b.py"]


@pytest.fixture
def folder(tmp_path):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("from Airflow.sdk import DAG")
    return tmp_path


@pytest.mark.parametrize(
    ("syntax", "ignore_files", "left_out"),
    [
        ("glob", {"": "old_*"}, {"old_a.py", "team/old_b.py"}),
        ("glob", {"": "\ufeffdrafts/  # not yet\r\n\r\n# a.py\r\n"}, {"team/drafts/c.py", "drafts/d.py"}),
        ("glob", {"": "/drafts\nteam/b.py\na.py/"}, {"drafts/d.py", "team/b.py"}),
        ("glob", {"": "old_*\n!old_b.py"}, {"old_a.py"}),
        ("glob", {"": "old_*", "team": "b.py\n!old_*"}, {"old_a.py", "team/b.py"}),
        ("glob", {"": "**/drafts/*.py"}, {"team/drafts/c.py", "drafts/d.py"}),
        ("regexp", {"": "\ufeff^old_\r\nteam/d"}, {"old_a.py", "team/drafts/c.py"}),
        ("regexp", {"team": r"b\.py$"}, {"team/b.py", "team/old_b.py"}),
    ],
)
def test_airflowignore(folder, monkeypatch, syntax, ignore_files, left_out):
    monkeypatch.setenv("AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX", syntax)
    for place, patterns in ignore_files.items():
        (folder / place / ".airflowignore").write_bytes(patterns.encode())
    assert dag_files(folder) == sorted(set(FILES) - left_out)


def test_a_bad_pattern_is_named_with_its_line(folder, monkeypatch):
    (folder / "airflow.cfg").write_text("[core]\ndag_ignore_file_syntax = regexp")
    monkeypatch.setenv("AIRFLOW_HOME", str(folder))
    (folder / ".airflowignore").write_text("old\n*.py")
    with pytest.raises(InvalidInput, match=r"\.airflowignore:2: '\*\.py' is not a valid regexp"):
        dag_files(folder)


def test_safe_mode_leaves_helpers_alone(tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text("import airflow")
    (tmp_path / "assets.py").write_text("from airflow.sdk import asset")
    (tmp_path / "notes.txt").write_text("airflow dag")
    (tmp_path / "not_really.zip").write_text("airflow dag")
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        archive.writestr("d.py", "airflow dag")
    assert dag_files(tmp_path) == ["assets.py", "packed.zip"]
    monkeypatch.setenv("AIRFLOW__CORE__DAG_DISCOVERY_SAFE_MODE", "False")
    assert "helper.py" in dag_files(tmp_path)


def test_links_are_followed_once_and_virtual_environments_are_passed_over(folder, tmp_path_factory):
    shared = tmp_path_factory.mktemp("shared")
    (shared / "e.py").write_text("airflow dag")
    (folder / "linked").symlink_to(shared)
    (folder / "team" / "loop").symlink_to(folder)
    (folder / "alias").symlink_to(folder / "team")
    (folder / "dangling.py").symlink_to(folder / "nothing")
    (folder / "other" / "pyvenv.cfg").touch()
    assert dag_files(folder) == sorted({*FILES, "linked/e.py"} - {"other/b.py"})
