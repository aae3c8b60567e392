"""Events, as texts short and rare enough for a pilot to read."""

import math
import textwrap

from geofence_guard.world.events import Event, Level

PREFIX = "Guard: "
LONGEST = 49
"""Bytes that MAVROS passes on."""
SEVERITY = {Level.WARN: 4, Level.ERROR: 2}
"""MAV_SEVERITY_WARNING and MAV_SEVERITY_CRITICAL."""
SPACING = 0.2
REPEAT_AFTER = 5.0
STALE_AFTER = 15.0
BACKLOG = 8


def shorten(message: str) -> list[str]:
    lines = textwrap.wrap(
        PREFIX + message, LONGEST, subsequent_indent="..", max_lines=2, placeholder=".."
    )
    return [line.encode()[:LONGEST].decode(errors="ignore") for line in lines]


class PilotTexts:
    def __init__(self) -> None:
        self._waiting: list[tuple[float, Event]] = []
        self._said: dict[str, float] = {}
        self._due = -math.inf

    def take(self, now: float, event: Event) -> None:
        self._said = {text: at for text, at in self._said.items() if now - at < REPEAT_AFTER}
        if event.level in SEVERITY and event.message not in self._said:
            self._said[event.message] = now
            self._waiting.append((now, event))
            self._waiting.sort(key=lambda each: -each[1].level)
            del self._waiting[BACKLOG:]

    def due(self, now: float) -> list[tuple[int, str]]:
        """The severity and text of each line to send now. Errors go before warnings."""
        while self._waiting and now >= self._due:
            taken_at, event = self._waiting.pop(0)
            if now - taken_at < STALE_AFTER:
                self._due = now + SPACING
                return [(SEVERITY[event.level], line) for line in shorten(event.message)]
        return []
