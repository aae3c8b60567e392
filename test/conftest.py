"""Fixtures for every test."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from geofence_guard.cli.main import main

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Other people's files, which live outside the project."""
    folder = Path(os.environ.get("GEOFENCE_GUARD_SHARED", ROOT.parent / "shared")) / "data"
    if not folder.is_dir():
        pytest.skip("no ../shared folder of third-party files")
    return folder


@pytest.fixture
def run():
    """Run geofence-guard in this process."""
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
