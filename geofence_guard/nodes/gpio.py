"""Reads leak probes on the companion's pins, through libgpiod 2."""

import random
import time
from collections.abc import Callable, Mapping
from typing import Any

from geofence_guard.errors import InputError


def sampling_gap() -> float:
    """Random, since any steady rate can fall in step with mains hum and see it as always wet."""
    return random.uniform(0.001, 0.005)


class Pins:
    def __init__(self, pins: Mapping[str, tuple[str, int]]) -> None:
        try:
            from gpiod import LineSettings, request_lines
            from gpiod.line import Direction
        except ImportError as error:
            raise InputError("leak_gpio needs libgpiod 2: pip install 'gpiod>=2'") from error
        self._lines: dict[str, tuple[Any, int]] = {}
        for probe, (chip, line) in pins.items():
            config: Any = {line: LineSettings(direction=Direction.INPUT)}
            try:
                self._lines[probe] = request_lines(chip, config, consumer="geofence_guard"), line
            except (OSError, ValueError) as error:
                raise InputError(f"leak_gpio: cannot read {chip} line {line}: {error}") from error

    def sample_forever(self, report: Callable[[bool, str], None]) -> None:
        """If a read fails this ends, and the probes show as silent."""
        while True:
            for probe, (request, line) in self._lines.items():
                report(bool(request.get_value(line).value), probe)
            time.sleep(sampling_gap())
