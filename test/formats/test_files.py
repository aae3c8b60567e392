import os
from pathlib import Path

import pytest

from geofence_guard.errors import InputError
from geofence_guard.formats.fences import read_fences
from geofence_guard.formats.files import write_whole
from test.conftest import ROOT


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_current_folder_is_refused_as_an_output_file():
    with pytest.raises(InputError, match="this is a folder"):
        write_whole(Path(), "text")
    assert list(Path().iterdir()) == []


def test_a_pipe_is_not_replaced_by_a_file():
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="a device or a pipe"):
        write_whole(Path("pipe"), "text")
    assert Path("pipe").is_fifo()


def test_a_page_may_quote_a_file_name_that_is_not_utf8():
    write_whole(Path("page.html"), "Audit of caf\udce9.bin")
    assert Path("page.html").read_text() == "Audit of caf?.bin"


def test_a_fence_whose_name_starts_with_a_tilde_is_read():
    Path("~site.yaml").write_bytes((ROOT / "config/demo_site.yaml").read_bytes())
    assert read_fences(["~site.yaml"]).zones
