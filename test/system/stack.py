"""The processes of a flight: ArduPilot SITL, and `ros2 launch` of this working tree."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from test.conftest import ROOT

SCRIPT = """#!{python}
from geofence_guard.nodes.{name} import main
main()
"""


def install(prefix):
    """An ament prefix that runs the package where it lies, as `--symlink-install` would."""
    index = prefix / "share/ament_index/resource_index/packages"
    share, lib = prefix / "share/geofence_guard", prefix / "lib/geofence_guard"
    for folder in (index, share, lib):
        folder.mkdir(parents=True)
    (index / "geofence_guard").touch()
    for name in ("launch", "config"):
        shutil.copytree(ROOT / name, share / name)
    for module in (ROOT / "geofence_guard/nodes").glob("*.py"):
        (lib / module.stem).write_text(SCRIPT.format(python=sys.executable, name=module.stem))
        (lib / module.stem).chmod(0o755)


class Program:
    """A process and its children, with their output in a file."""

    def __init__(self, command, log, environment):
        self.log = log
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                # Under a test run started in the background, SIGINT would be ignored.
                ["env", "--default-signal=INT", *map(str, command)],
                cwd=log.parent,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def running(self):
        return self._process.poll() is None

    def child(self, name):
        """The id of the child process whose program is `name`, or None."""
        for listing in Path(f"/proc/{self._process.pid}/task").glob("*/children"):
            with suppress(OSError):
                for pid in listing.read_text().split():
                    words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
                    if name in (Path(word).name for word in words[:2]):
                        return int(pid)
        return None

    def signal(self, number):
        self._process.send_signal(number)

    def stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(3)
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
