"""Which actions each kind of vehicle has."""

from geofence_guard.errors import InputError
from geofence_guard.failsafe.settings import CAUSES, FailsafeSettings, Response
from geofence_guard.world.actions import Action
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vehicle import VehicleSettings

STAND_INS = {
    VehicleKind.COPTER: {Action.SURFACE: Action.LAND},
    VehicleKind.PLANE: {Action.SURFACE: Action.RETURN},
    VehicleKind.SUB: {Action.RETURN: Action.SURFACE, Action.LAND: Action.SURFACE},
    VehicleKind.ROVER: {Action.SURFACE: Action.RETURN, Action.LAND: Action.HOLD},
}
"""What a vehicle does in place of each action that it lacks."""


def within_ability(action: Action, kind: VehicleKind) -> Action:
    return STAND_INS[kind].get(action, action)


def refuse_missing_actions(parameters: Parameters) -> None:
    """A default adapts to the vehicle, but a user's choice must mean what it says."""
    if "vehicle" not in parameters.chosen:
        return
    kind = parameters[VehicleSettings].vehicle
    for cause in CAUSES:
        name = f"failsafe.{cause}.action"
        response = parameters[FailsafeSettings].failsafe[cause].action
        if name in parameters.chosen and response is not Response.WARN:
            instead = within_ability(Action(response.value), kind).value
            if instead != response.value:
                raise InputError(f"{name}: a {kind.value} cannot {response.value}; use {instead}")
