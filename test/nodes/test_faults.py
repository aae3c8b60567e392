"""A slice of the fault table. `python -m benchmarks.faults` runs all of it, and times it."""

import pytest

from test.nodes.faults import catalogue, inflict


@pytest.mark.parametrize(
    "name",
    ["kill bounding_monitor", "freeze failsafe_supervisor", "wrong frame", "clock steps back"],
)
def test_the_vehicle_stays_inside_and_the_fault_is_named(name):
    outcome = inflict(name)
    assert outcome.closest > 0, outcome
    assert outcome.named_after is not None, catalogue()[name].named
    assert outcome.died == []
