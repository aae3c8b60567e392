"""The pre-dive check that each probe can tell wet from dry."""

from collections.abc import Iterable

DURATION = 10.0


class WetTest:
    def __init__(self, now: float, probes: Iterable[str]) -> None:
        self.ends = now + DURATION
        self._levels: dict[str, set[bool]] = {probe: set() for probe in probes}

    def sample(self, probe: str, wet: bool) -> None:
        self._levels.setdefault(probe, set()).add(wet)

    def unchanged(self) -> list[str]:
        """A probe leaves this list whenever it shows both levels, also after the test ends."""
        return [probe for probe, seen in self._levels.items() if len(seen) < 2]
