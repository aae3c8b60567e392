"""The result of `check`, as JSON and as text."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from geofence_guard.contingency.alternatives import Way
from geofence_guard.contingency.evidence import named
from geofence_guard.contingency.legs import distinct
from geofence_guard.contingency.preflight import Preflight
from geofence_guard.contingency.survey import Survey
from geofence_guard.report.preflight_words import blocked_returns, headline, place, summary
from geofence_guard.world.site import Floats

MOST_LINES = 25


def as_json_value(result: Preflight) -> dict[str, Any]:
    flown = [*_entries(result, result.flown.survey)] if result.flown else []
    covered = {entry["item"] for entry in flown}
    unflown = [
        entry | {"flown": False}
        for stretch in result.spares
        for entry in _entries(result, stretch.survey)
        if entry["item"] not in covered
    ]
    return {
        "verdict": "go" if result.go else "no_go",
        "waypoints": result.briefing.mission.waypoints,
        "conflicts": [
            {
                "item": each.item,
                "reason": each.reason,
                "zone": each.zone,
                "position": _on_globe(result, np.array([each.position]))[0],
                "shortfall": _rounded(each.shortfall),
                "message": each.message,
            }
            for each in result.conflicts
        ],
        "way_home": flown + unflown,
        "not_checked": result.evidence.unchecked,
        "warnings": result.warnings,
    }


def _entries(result: Preflight, survey: Survey) -> Iterator[dict[str, Any]]:
    metered, listed = result.evidence.aircraft.metered, survey.listed
    positions = _on_globe(result, survey.samples.departures.positions[listed])

    def alternative(way: Way) -> dict[str, Any]:
        energy = _rounded(way.energy_wh) if metered else None
        return {
            "kind": way.kind,
            "energy_wh": energy,
            "path": _on_globe(result, distinct(way.path)),
        }

    for n, position in zip(listed.tolist(), positions, strict=True):
        yield {
            "item": int(survey.samples.items[n]),
            "position": position,
            "distance_m": _rounded(survey.distances[n]),
            "rth_is_feasible": not survey.reasons[n],
            "reasons": named(int(survey.reasons[n]), "rth_"),
            "energy_wh": _rounded(survey.energy_wh[n]) if metered else None,
            "alternative": alternative(way) if (way := survey.ways[n]) else None,
            "diverts": [
                {
                    "name": zone.name,
                    "reachable": not reasons[n],
                    "reasons": named(int(reasons[n]), "divert_"),
                }
                for zone, reasons in zip(result.landing_zones, survey.diverts, strict=True)
            ],
        }


def _rounded(value: float) -> float | None:
    return round(float(value), 2) if math.isfinite(value) else None


def _on_globe(result: Preflight, points: Floats) -> list[list[float]]:
    lat, lon = result.origin.to_globe(points[:, 0], points[:, 1])
    amsl = points[:, 2] + result.amsl
    rows: list[list[float]] = np.column_stack([lat.round(8), lon.round(8), amsl.round(2)]).tolist()
    return rows


def as_text(result: Preflight) -> str:
    conflicts = [
        f"item {each.item}: {each.message} ({place(result, each.position)})"
        for each in result.conflicts
    ]
    returns = [
        f"item {item}, {distance} out: {why}; {instead}"
        for item, distance, why, instead in blocked_returns(result)
    ]
    lines = [headline(result), *summary(result)]
    for title, entries in (("Conflicts", conflicts), ("Blocked direct returns", returns)):
        if entries:
            lines += ["", title, *(f"  {entry}" for entry in entries[:MOST_LINES])]
        if len(entries) > MOST_LINES:
            lines.append(
                f"  and {len(entries) - MOST_LINES} more; --json and --report list them all"
            )
    return "\n".join(lines)
