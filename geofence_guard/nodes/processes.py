"""Starts nodes as processes that nothing else can hear, and is sure to stop them."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import yaml

import geofence_guard
from geofence_guard.errors import InputError

PRIVATE_DOMAINS = range(60, 101)
PR_SET_PDEATHSIG = 1


def claim_domain() -> tuple[int, socket.socket]:
    """A ROS domain that nobody on this machine uses. It is ours until the socket closes."""
    for domain in PRIVATE_DOMAINS:
        claim = socket.socket(socket.AF_UNIX)
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
            claim.bind(f"\0geofence_guard.domain.{domain}")
            probe.bind(("127.0.0.1", 7410 + 250 * domain))  # Held by a domain's first participant.
            return domain, claim
        claim.close()
    raise InputError("every private ROS domain is in use; stop another demo or test first")


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class Processes:
    """A context manager. The nodes talk on loopback only, in `domain`."""

    def __init__(self) -> None:
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self._cleanup = ExitStack()
        self.domain, claim = claim_domain()
        self._cleanup.enter_context(claim)
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
        search = [str(Path(geofence_guard.__file__).parents[1]), os.environ.get("PYTHONPATH")]
        self.environment = os.environ | {
            "ROS_DOMAIN_ID": str(self.domain),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_STATIC_PEERS": "",
            "ROS_LOG_DIR": str(self.folder),
            "PYTHONPATH": os.pathsep.join(filter(None, search)),
        }

    def start(
        self,
        nodes: Iterable[str],
        parameters: Mapping[str, object] | None = None,
        namespace: str = "",
        remaps: Iterable[str] = (),
    ) -> None:
        """Each process goes into `running` under its node's name, after any namespace and a dot."""
        for node in nodes:
            key = f"{namespace}.{node}".lstrip(".")
            command = [sys.executable, "-m", f"geofence_guard.nodes.{node}", "--ros-args"]
            if namespace:
                command += ["-r", f"__ns:=/{namespace}"]
            for remap in remaps:
                command += ["-r", remap]
            if parameters:
                file = self.folder / f"{key}.yaml"
                file.write_text(yaml.safe_dump({"/**": {"ros__parameters": dict(parameters)}}))
                command += ["--params-file", str(file)]
            with (self.folder / f"{key}.out").open("ab") as output:
                self.running[key] = subprocess.Popen(
                    command,
                    env=self.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    preexec_fn=_die_with_parent,  # noqa: PLW1509
                )

    def output(self, key: str) -> str:
        return (self.folder / f"{key}.out").read_text(errors="replace")

    def ended(self) -> list[str]:
        return [key for key, process in self.running.items() if process.poll() is not None]

    def __enter__(self) -> "Processes":
        return self

    def __exit__(self, *_error: object) -> None:
        with self._cleanup:
            for process in self.running.values():
                process.terminate()
            for process in self.running.values():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=2)
                process.kill()
                process.wait()
