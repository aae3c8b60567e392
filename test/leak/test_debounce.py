import math
import random
import sys
from types import SimpleNamespace

import pytest

from geofence_guard.errors import InputError
from geofence_guard.guard.leak_debounce import LeakDebounce
from geofence_guard.guard.parameters import parameters
from geofence_guard.nodes.gpio import Pins, sampling_gap
from geofence_guard.report.flight import Flight
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.world.events import Level
from geofence_guard.world.state import VehicleState


class Hull:
    def __init__(self, **chosen):
        self.bus = Bus()
        self.flight = Flight(self.bus)
        self.node = self.bus.add(
            LeakDebounce(self.bus, parameters({"leak_probes": "bow"} | chosen))
        )

    def play(self, until, gap=lambda: 0.05, **probes):
        """Each probe is a function from the time to its level, or to None for no sample."""
        while self.bus.now < until:
            for name, level in probes.items():
                if (value := level(self.bus.now)) is not None:
                    self.bus.publish(topics.leak_raw(name), value)
            self.bus.advance(round(self.bus.now + gap(), 6))
        return self

    def times(self, kind):
        return [event.t for event in self.flight.events_of(kind)]

    @property
    def health(self):
        return self.node.health(self.bus.now)


@pytest.mark.parametrize("rate", [2, 10, 50, 400])
def test_a_leak_alarms_after_five_seconds_and_clears_three_after_drying_at_any_rate(rate):
    hull = Hull().play(30, lambda: 1 / rate, bow=lambda t: 10 <= t < 20)
    assert 15 < hull.times("leak")[0] <= 15.1 + 1 / rate
    assert hull.times("leak_cleared") == [pytest.approx(23, abs=0.11)]
    assert len(hull.flight.events) == 2
    assert hull.health == (Level.OK, "dry: bow")


@pytest.mark.parametrize(("length", "alarms"), [(0, 0), (0.9, 0), (4.9, 0), (5.0, 0), (5.1, 1)])
def test_only_more_than_five_seconds_wet_alarms(length, alarms):
    hull = Hull().play(20, bow=lambda t: 2 <= t < 2 + length)
    assert len(hull.times("leak")) == alarms


def test_both_times_are_parameters():
    hull = Hull()
    hull.play(1, bow=lambda t: False)
    hull.node.configure(hull.node.parameters.changed({"leak_wet_time": 1, "leak_hold_time": 0.5}))
    hull.play(10, bow=lambda t: 2 <= t < 4)
    assert hull.times("leak") + hull.times("leak_cleared") == pytest.approx([3.1, 4.5], abs=0.11)


@pytest.mark.parametrize(("blip", "every"), [(0.01, 0.2), (0.05, 1.0), (0.09, 1.8), (0.02, 3.0)])
def test_dry_blips_do_not_hide_a_leak(blip, every):
    def wet(t):
        return t >= 1 and round((t - 1) % every, 6) % every < every - blip - 1e-9

    hull = Hull().play(30, lambda: 0.01, bow=wet)
    assert hull.times("leak") == [pytest.approx(6.1, abs=0.15)]
    assert hull.times("leak_cleared") == hull.times("probe_noisy") == []


@pytest.mark.parametrize(
    ("dry", "every"), [(0.01, 0.02), (0.01, 0.1), (0.09, 1), (0.2, 4.5), (1, 2)]
)
def test_a_pulse_train_never_alarms_and_is_called_noisy(dry, every):
    hull = Hull().play(40, lambda: 0.005, bow=lambda t: round(t % every, 6) % every >= dry)
    assert hull.times("leak") == []
    assert hull.health == (Level.WARN, "noisy probe bow: check its wiring")


@pytest.mark.parametrize("hertz", [50, 60, 100, 120])
def test_gpio_sampling_cannot_alias_mains_hum_to_steady_wet(hertz):
    def hum(t):
        return (t * hertz + 0.5) % 1 > 0.1

    random.seed(hertz)
    assert Hull().play(8, lambda: 1 / hertz, bow=hum).times("leak"), "a steady rate is fooled"
    assert Hull().play(30, sampling_gap, bow=hum).times("leak") == []


def test_probes_are_judged_each_on_its_own_with_their_own_polarity():
    hull = Hull(leak_probes=["bow", "mid", "stern"], leak_wet_when_low=["mid"])
    hull.play(
        12, bow=lambda t: t < 4, stern=lambda t: 3.3 * (3 < t < 7), mid=lambda t: 3.3 * (t < 5)
    )
    assert [event.message for event in hull.flight.events] == ["leak at probe mid"]


@pytest.mark.parametrize("nothing", [None, math.nan])
def test_a_silent_probe_is_a_fault_and_not_dry(nothing):
    hull = Hull().play(8, bow=lambda t: False if t < 3 else nothing)
    assert hull.times("probe_fault") == [pytest.approx(5, abs=0.1)]


def test_a_probe_that_never_speaks_is_a_fault():
    assert Hull().play(3).times("probe_fault") == [2.0]


def test_silence_neither_counts_as_wet_nor_ends_an_alarm():
    assert Hull().play(14, bow=lambda t: None if 1 < t < 10 else True).times("leak") == []
    hull = Hull().play(30, bow=lambda t: t < 6 if t < 7 else None)
    assert (len(hull.times("leak")), hull.times("leak_cleared")) == (1, [])


def test_the_wet_test_fails_a_stuck_probe_until_it_changes():
    hull = Hull(leak_probes=["bow", "mid"])
    assert hull.bus.services["wet_test"](0.0) == "wet bow, mid within 10 s"
    hull.play(12, bow=lambda t: 1 < t < 2, mid=lambda t: False)
    assert hull.flight.events_of("wet_test_failed")[0].message == "no change on mid"
    assert hull.health.message == "leak probe mid is not working"
    hull.play(14, bow=lambda t: False, mid=lambda t: t < 13)
    assert hull.health.level is Level.OK


def test_the_wet_test_passes_a_good_probe_and_needs_one():
    hull = Hull()
    hull.bus.services["wet_test"](0.0)
    assert hull.play(11, bow=lambda t: 1 < t < 2).times("wet_test_passed") == [10.0]
    with pytest.raises(InputError, match="no probes"):
        Hull(leak_probes=[]).bus.services["wet_test"](0.0)


def test_the_autopilots_own_alarm_is_shown_but_is_no_verdict():
    hull = Hull()
    hull.bus.publish(topics.VEHICLE, VehicleState(own_leak_alarm=True))
    hull.play(1, bow=lambda t: False)
    assert hull.health == (Level.WARN, "the autopilot reports a leak")
    assert hull.times("leak") == []


@pytest.mark.parametrize(
    ("chosen", "words"),
    [({"leak_probes": ["port side"]}, "only letters"), ({"leak_gpio": ["17"]}, "must look like")],
)
def test_a_bad_probe_is_refused(chosen, words):
    with pytest.raises(InputError, match=words):
        Hull(**chosen)


def test_a_gpio_probe_is_expected_to_speak():
    hull = Hull(leak_probes=[], leak_gpio=["bilge=/dev/gpiochip0:17"]).play(3)
    assert hull.health.message == "leak probe bilge is not working"


def test_pins_are_requested_as_inputs_and_read_until_they_fail(monkeypatch):
    gpiod = pytest.importorskip("gpiod", minversion="2")
    levels = iter([gpiod.line.Value.ACTIVE, gpiod.line.Value.INACTIVE])

    def request_lines(path, config, consumer):
        assert (path, config[17].direction) == ("chip", gpiod.line.Direction.INPUT)
        return SimpleNamespace(get_value=lambda _line: next(levels))

    monkeypatch.setattr(gpiod, "request_lines", request_lines)
    seen = []
    with pytest.raises(StopIteration):
        Pins({"bow": ("chip", 17)}).sample_forever(lambda *sample: seen.append(sample))
    assert seen == [(True, "bow"), (False, "bow")]


def test_a_missing_chip_or_library_is_named(tmp_path, monkeypatch):
    pytest.importorskip("gpiod", minversion="2")
    with pytest.raises(InputError, match=r"cannot read .*absent line 17"):
        Pins({"bow": (str(tmp_path / "absent"), 17)})
    monkeypatch.setitem(sys.modules, "gpiod", None)
    with pytest.raises(InputError, match="pip install"):
        Pins({})
