import math
from collections import Counter
from pathlib import Path

import pytest
import yaml

from geofence_guard.errors import InputError
from geofence_guard.failsafe.abilities import refuse_missing_actions
from geofence_guard.guard.parameters import GROUPS, parameters
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.settings import declarations
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vehicle import VehicleSettings

CONFIG = Path(__file__).parents[1] / "config"


def test_no_name_is_declared_twice():
    names = Counter(each.name for group in GROUPS for each in declarations(group))
    assert [name for name, count in names.items() if count > 1] == []


def test_values_are_taken_as_people_type_them():
    chosen = parameters({"margin": 3, "fence": "a.yaml", "keep_in": [""], "vehicle": "Sub"})
    assert chosen[FenceSettings] == FenceSettings(fence=("a.yaml",), margin=3.0)
    assert chosen[VehicleSettings].vehicle is VehicleKind.SUB


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ({"margn": 2}, "did you mean 'margin'"),
        ({"margin": -1}, "from 0 to"),
        ({"margin": math.nan}, "from 0 to"),
        ({"margin": 10**400}, "from 0 to"),
        ({"margin": True}, "must be a number"),
        ({"margin": "2 m"}, "must be a number"),
        ({"union": 1}, "true or false"),
        ({"vehicle": "zeppelin"}, "choose from copter"),
    ],
)
def test_a_bad_value_is_named_with_its_cure(chosen, words):
    with pytest.raises(InputError, match=words):
        parameters(chosen)


@pytest.mark.parametrize("kind", VehicleKind)
def test_each_shipped_parameter_file_is_valid(kind):
    document = yaml.safe_load((CONFIG / f"{kind.value}.yaml").read_text())
    chosen = parameters(document["/**"]["ros__parameters"])
    refuse_missing_actions(chosen)
    assert chosen[VehicleSettings].vehicle is kind
