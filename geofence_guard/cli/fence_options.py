"""The options by which every command is given its fences."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from geofence_guard.cli.output import FILE, show_warnings
from geofence_guard.errors import InputError
from geofence_guard.formats.documents import number
from geofence_guard.formats.fences.reading import read_usable
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.site import HOME_HEIGHTS
from geofence_guard.world.zones import ZoneSet


class Fences(NamedTuple):
    """What the user typed."""

    fence: tuple[Path, ...]
    keep_in: tuple[Path, ...]
    keep_out: tuple[Path, ...]
    union: bool
    chosen_margin: float | None

    @property
    def given(self) -> bool:
        return bool(self.fence or self.keep_in or self.keep_out)

    @property
    def margin(self) -> float:
        return FenceSettings().margin if self.chosen_margin is None else self.chosen_margin

    def read(self) -> ZoneSet:
        """The zones, with `union` set. What was repaired or left out is printed."""
        zones = read_usable(self.fence, self.keep_in, self.keep_out, self.union)
        show_warnings(zones.warnings)
        return zones


def fence_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to the command as `fences`."""

    @click.option("--fence", type=FILE, multiple=True, help="A file that gives each zone's kind.")
    @click.option("--keep-in", type=FILE, multiple=True, help="A file of zones to stay inside.")
    @click.option("--keep-out", type=FILE, multiple=True, help="A file of zones to stay out of.")
    @click.option("--union", is_flag=True, help="Being inside any one inclusion zone is enough.")
    @click.option("--margin", metavar="METRES", help="Distance to keep from any fence [2].")
    @wraps(command)
    def gathered(*arguments: Any, margin: str | None, **options: Any) -> None:
        typed = {name: options.pop(name) for name in ("fence", "keep_in", "keep_out", "union")}
        metres = None if margin is None else number(margin, "--margin", 0, 1000)
        command(*arguments, fences=Fences(**typed, chosen_margin=metres), **options)

    return gathered


def datum_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `home_amsl` and `geoid`, which are numbers or None."""

    def option(name: str, doc: str, low: float, high: float) -> Callable[..., Any]:
        def read(_context: object, _option: object, typed: str | None) -> float | None:
            return None if typed is None else number(typed, name, low, high)

        return click.option(name, metavar="METRES", help=doc, callback=read)

    home = option("--home-amsl", "The height of home above sea level.", *HOME_HEIGHTS)
    geoid = option("--geoid", "The height of sea level above the ellipsoid.", -150, 150)
    decorated: Callable[..., None] = home(geoid(command))
    return decorated


def coordinates(typed: str, option: str, form: str, *counts: int) -> list[float]:
    """The numbers of a point as it is typed or pasted from a map."""
    words = re.split(r"\s*[,;]\s*|\s+", typed.replace("°", "").replace("−", "-").strip(" ()[]"))
    if len(words) not in counts:
        raise InputError(f"{option} {typed}: write it as {form}, with a point for decimals")
    return [number(word, f"{option} {typed}: each part") for word in words]
