import pytest

from test.contingency.desk import Desk


@pytest.fixture
def desk(tmp_path, run):
    return Desk(tmp_path, run)
