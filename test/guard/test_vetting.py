"""A change that fence_checker would refuse is refused by whichever node is asked."""

import json

import pytest

from geofence_guard.errors import InputError
from geofence_guard.guard.parameters import parameters
from geofence_guard.guard.vetting import vet


@pytest.mark.parametrize("changed", ["fence", "union"])
def test_inclusions_that_share_no_space_are_refused_without_union(tmp_path, changed):
    zones = [
        {"name": name, "kind": "inclusion", "polygon": [[east, 0], [east + 50, 0], [east, 50]]}
        for name, east in (("west", 0), ("east", 100))
    ]
    path = tmp_path / "apart.json"
    path.write_text(json.dumps({"zones": zones}))
    vet(parameters({"fence": [str(path)], "union": True}), {changed})
    with pytest.raises(InputError, match=r"apart\.json"):
        vet(parameters({"fence": [str(path)]}), {changed})
