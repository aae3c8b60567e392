"""A preflight result in words, for the terminal and the page alike."""

from collections.abc import Iterator

from geofence_guard.contingency.evidence import Reason
from geofence_guard.contingency.preflight import Preflight
from geofence_guard.world.vectors import Vec

CAUSES = {
    Reason.ENERGY: "not enough battery",
    Reason.WIND: "too much wind",
    Reason.TERRAIN_CLEARANCE: "too close to the terrain",
    Reason.TERRAIN_UNKNOWN: "unknown terrain",
    Reason.OBSTACLE_CLEARANCE: "too close to an obstacle",
    Reason.GEOFENCE_CONFLICT: "a fence in the way",
}
OPTIONS = {
    "terrain": "--terrain",
    "obstacles": "--obstacles",
    "fences": "--fence",
    "energy": "--vehicle",
}


def headline(result: Preflight) -> str:
    if result.go:
        checked = [name for name in OPTIONS if name not in result.evidence.unchecked]
        if len(checked) == len(OPTIONS):
            return "GO"
        return (
            f"GO, on {' and '.join(checked)} alone"
            if checked
            else "GO, with nothing to check against"
        )
    faults = []
    if count := len(result.conflicts):
        faults.append(f"{count} conflict{'s' * (count > 1)} on the route")
    if result.flown and result.flown.survey.stranded.any():
        faults.append("no way home from part of the route")
    elif result.flown and result.flown.survey.reasons.any():
        faults.append("the direct return is blocked from part of the route")
    return f"NO-GO: {', and '.join(faults)}"


def summary(result: Preflight) -> Iterator[str]:
    evidence = result.evidence
    if result.flown:
        route, survey = result.flown
        aircraft, count = evidence.aircraft, result.briefing.mission.waypoints
        facts = f"{count} waypoint{'s' * (count != 1)}, {_length(route.metres)}"
        if aircraft.metered and not route.against_wind.any():
            facts += f", {route.seconds / 60:.1f} min, {route.spent_wh[-1]:.1f} Wh"
            facts += f" of a usable {aircraft.usable_wh():.1f}"
        yield f"{facts}."
        places = len(survey.reasons)
        if blocked := int((survey.reasons != 0).sum()):
            others = blocked - int(survey.stranded.sum())
            yield (
                f"The direct return is blocked from {blocked:,} of the {places:,} places checked,"
                f" and another way is open from {others:,} of those."
            )
            if others:
                yield "Only the guard can fly those ways: the autopilot's own failsafe will not."
            if others == blocked and not (result.go or result.conflicts):
                yield "Add --accept-alternatives to rely on the companion computer for them."
            if height := result.clearing_return_altitude():
                yield f"A return altitude of {height:,} m above home would clear the terrain."
        for zone, reasons in zip(result.landing_zones, survey.diverts, strict=True):
            reached = int((reasons == 0).sum())
            yield f"'{zone.name}' is in reach from {reached:,} of {places:,} places."
    if evidence.unchecked:
        lacking = ", ".join(f"{name} ({OPTIONS[name]})" for name in evidence.unchecked)
        yield f"Not checked: {lacking}."


def blocked_returns(result: Preflight) -> Iterator[tuple[str, str, str, str]]:
    """The item, the distance from home, why, and what is open instead."""
    if result.flown is None:
        return
    survey = result.flown.survey
    for n in survey.listed[survey.reasons[survey.listed] != 0]:
        item = f"{survey.samples.items[n]}{'' if survey.samples.at_item[n] else ' (on the way)'}"
        why = " and ".join(words for bit, words in CAUSES.items() if survey.reasons[n] & bit.value)
        zones = zip(result.landing_zones, survey.diverts, strict=True)
        divert = next((f"'{zone.name}'" for zone, reasons in zones if not reasons[n]), None)
        instead = f"no other way home, but {divert} is in reach" if divert else "no other way home"
        if way := survey.ways[n]:
            top = way.path[:, 2].max() + result.amsl
            instead = f"a {way.kind} is open, at up to {top:.0f} m AMSL"
            instead += f", for {way.energy_wh:.1f} Wh" * result.evidence.aircraft.metered
        yield item, _length(survey.distances[n]), why, instead


def place(result: Preflight, position: Vec) -> str:
    lat, lon, amsl = result.on_globe(position)
    return f"{lat:.6f}, {lon:.6f}, {amsl:.0f} m AMSL"


def _length(metres: float) -> str:
    return f"{metres:,.0f} m" if metres < 10_000 else f"{metres / 1000:,.1f} km"
