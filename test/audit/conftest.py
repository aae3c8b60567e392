import json
from pathlib import Path

import pytest


class Result(dict):
    """The command's JSON, with its exit status."""

    status = None

    @property
    def verdicts(self):
        return [(each["cause"], each["verdict"]) for each in self["findings"]]

    @property
    def only(self):
        (finding,) = self["findings"]
        return finding


@pytest.fixture
def audit(run, tmp_path):
    """Audit a file, or a log from `logs`."""

    def audited(log, *options):
        path = log if isinstance(log, Path) else log.save(tmp_path)
        outcome = run("audit", path, "--json", *options)
        assert outcome.exit_code in (0, 1), outcome.output
        result = Result(json.loads(outcome.stdout.splitlines()[-1]))
        result.status = outcome.exit_code
        return result

    return audited


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written
