"""The entry point. A command's module loads only when it runs, so that --help is instant."""

from importlib import import_module
from typing import Any

import click

from geofence_guard import __version__
from geofence_guard.errors import InputError

COMMANDS = {
    "demo": "Fly the built-in vehicle under the live nodes.",
    "query": "Say whether points are inside a fence.",
    "check": "Check a mission and its way home before the flight.",
    "convert": "Write a fence in another format.",
    "simulate": "Fly a scenario file, faster than real time.",
    "replay": "Say what the guard would have done in a recorded bag.",
    "audit": "Say whether the failsafes in a log acted on time.",
}
PIP_ONLY = {"pymavlink": "pymavlink", "pyulog": "pyulog"} | dict.fromkeys(
    ("rosbags", "lz4", "backports"), "rosbags"
)
"""The package that brings each module that apt does not have."""


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"geofence_guard.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from error
        except ModuleNotFoundError as error:
            if library := PIP_ONLY.get(str(error.name).partition(".")[0]):
                raise BadInput(f"this needs {library}: pip install {library}") from error
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="geofence-guard")
def main() -> None:
    """Keep drones and ROVs where they belong.

    Exit status: 0 when nothing is wrong, 1 for a finding, 2 for bad input.
    """
