"""The manual says what the code does."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from docs.make_reference import PAGE, page
from geofence_guard.failsafe.settings import CAUSES, Policy
from geofence_guard.guard.parameters import parameters

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def blocks(path, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", path.read_text(), re.DOTALL | re.MULTILINE)
    return [text for language, text in found if language in languages]


def commands(path):
    """The offline commands. One that holds a name in capitals is a pattern, not an example."""
    text = "".join(blocks(path, "bash", "sh", "console")).replace("\\\n", " ")
    lines = re.findall(r"^(?:\$ )?geofence-guard (?!demo)(.*)", text, re.MULTILINE)
    every = [shlex.split(line, comments=True) for line in lines]
    return [words for words in every if not any(re.match("[A-Z]{3}", word) for word in words)]


def test_the_reference_is_up_to_date():
    assert PAGE.read_text() == page(), "run `make docs`"


def test_the_policy_table_has_every_default():
    rows = dict(
        re.findall(r"^\| `(\w+)` \|.*?\| (\w+)", (ROOT / "docs/failsafes.md").read_text(), re.M)
    )
    assert {cause: rows[cause] for cause in CAUSES} == {
        cause: Policy()[cause].action.value for cause in CAUSES
    }


@pytest.mark.parametrize("path", [each for each in PAGES if commands(each)], ids=lambda p: p.name)
def test_commands_run_as_typed(path, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "config", tmp_path / "config")
    (tmp_path / "test").symlink_to(ROOT / "test")
    monkeypatch.chdir(tmp_path)
    for words in commands(path):
        result = run(*words)
        assert result.exit_code in (0, 1), f"{words}: {result.output}"


def test_parameter_files_in_the_docs_are_valid():
    files = [text for path in PAGES for text in blocks(path, "yaml") if text.startswith("/**")]
    assert files
    for text in files:
        assert parameters(yaml.safe_load(text)["/**"]["ros__parameters"]).chosen


@each_page
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http)([^)#]+)", path.read_text())
    assert [each for each in targets if not (path.parent / each).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [path.name for path in PAGES[1:] if f"docs/{path.name}" not in readme] == []
