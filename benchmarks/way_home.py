"""How long `check` takes, start-up included, and how long one answer takes in flight.

python -m benchmarks.way_home [--terrain FILE --home LAT,LON --reach METRES]
"""

import json
import math
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from geofence_guard.autopilot.items import Item
from geofence_guard.contingency.evidence import Evidence
from geofence_guard.contingency.in_flight import Question, answer
from geofence_guard.contingency.places import Destination, destinations
from geofence_guard.formats.fences import read_fences
from geofence_guard.formats.places import read_landing_zones
from geofence_guard.formats.terrain import read_terrain
from geofence_guard.formats.vehicle import read_vehicle
from geofence_guard.formats.wpl import write_wpl
from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.state import Motion
from geofence_guard.world.stopping import Stopping

VEHICLE = {
    "battery_wh": 100_000,
    "cruise": {"speed": 18, "power": 450},
    "climb": {"speed": 3, "power": 1500},
    "descent": {"speed": 2, "power": 1000},
    "min_terrain_clearance": 30,
}
ABOVE_GROUND = 100


def made_up_hills(folder):
    """An SRTM tile of fractal hills, 1,000 m from valley to peak."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(1201)] * 2)) + 0.01
    noise = np.fft.fft2(np.random.default_rng(0).normal(size=frequency.shape))
    hills = np.fft.ifft2(noise / frequency**2).real
    path = folder / "N46E007.hgt"
    ((hills - hills.min()) / np.ptp(hills) * 1000).astype(">i2").tofile(path)
    return path


class Area:
    """Seeded files for one area."""

    def __init__(self, folder, terrain, origin, reach):
        self.folder, self.terrain, self.origin, self.reach = folder, terrain, origin, reach
        self.random = np.random.default_rng(1)
        self.vehicle = self.save("vehicle.json", json.dumps(VEHICLE))
        points = [self.origin.to_globe(*self.somewhere())[::-1] for _ in range(20)]
        features = [{"geometry": {"type": "Point", "coordinates": point}} for point in points]
        self.landing_zones = self.save("zones.geojson", json.dumps({"features": features}))
        circles = [{"center": self.somewhere(), "radius": reach / 30} for _ in range(10)]
        zones = [{"kind": "exclusion", "circle": circle} for circle in circles]
        zones.append({"kind": "inclusion", "circle": {"center": [0, 0], "radius": 1.5 * reach}})
        self.fence = self.save(
            "fence.json", json.dumps({"origin": origin._asdict(), "zones": zones})
        )

    def save(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def somewhere(self):
        return self.random.uniform(-self.reach, self.reach, 2).tolist()

    def mission(self, metres, legs, frame):
        """A random walk."""
        here, rows = np.zeros(2), [(0, 16, *self.origin, 0), (3, 22, 0, 0, ABOVE_GROUND)]
        while len(rows) < legs + 2:
            angle = self.random.uniform(0, math.tau)
            there = here + metres / legs * np.array([math.cos(angle), math.sin(angle)])
            if np.abs(there).max() < self.reach:
                here = there
                rows.append((frame, 16, *self.origin.to_globe(*here.tolist()), ABOVE_GROUND))
        items = [Item(n, row[0], row[1], (0, 0, 0, 0), *row[2:]) for n, row in enumerate(rows)]
        return self.save(f"{metres}-{legs}.waypoints", write_wpl(items))


def check(label, *words):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    command = [sys.executable, "-m", "geofence_guard", "check", *map(str, words), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = used() - before
    if not done.stdout:
        raise SystemExit(done.stderr)
    entries = json.loads(done.stdout)["way_home"]
    blocked = sum(not entry["rth_is_feasible"] for entry in entries)
    print(f"{label:52} {seconds:6.2f} s   {blocked} of {len(entries)} listed returns blocked")


def in_flight(area):
    raster = read_terrain(area.terrain)
    amsl = float(raster.seen_from(Site(area.origin, 0.0)).heights(np.zeros((1, 2)))[0])
    site = Site(area.origin, amsl, home=(0.0, 0.0, 0.0))
    ground, aircraft = raster.seen_from(site), read_vehicle(area.vehicle)
    evidence = Evidence(aircraft, Fence(read_fences([area.fence]), site), ground, margin=2.0)
    zones = destinations(read_landing_zones(area.landing_zones), (), site, ground, aircraft)
    home = Destination("home", site.home, 50.0)
    times = {True: [], False: []}
    for _ in range(60):
        place = area.somewhere()
        up = float(ground.heights(np.array([place]))[0]) + area.random.choice([100, 600])
        motion = Motion(0.0, (*place, up), (10.0, 0.0, 0.0))
        before = time.process_time()
        found, _ = answer(Question(evidence, home, zones, motion, Stopping(2.5, 1.0), 0.9))
        times[found.direct_open].append(1000 * (time.process_time() - before))
    for direct_open, label in ((True, "direct return open"), (False, "alternative needed")):
        if each := times[direct_open]:
            figures = f"{statistics.median(each):6.1f} ms median, {max(each):.0f} ms worst"
            print(f"{'in flight, ' + label:52} {figures} of {len(each)}")


@click.command()
@click.option("--terrain", type=click.Path(path_type=Path), help="Default: made-up hills.")
@click.option("--home", default="46.5,7.5", metavar="LAT,LON")
@click.option("--reach", default=15_000.0, help="Metres from home to the edge of the area.")
@click.option("--km", default=100, help="The length of the shorter mission.")
def main(terrain, home, reach, km):
    with tempfile.TemporaryDirectory() as name:
        origin = Origin(*map(float, home.split(",")))
        area = Area(Path(name), terrain or made_up_hills(Path(name)), origin, reach)
        check("500 items, no fence", area.mission(50_000, 498, 3))
        check("500 items, 11 zones", area.mission(50_000, 498, 3), "--fence", area.fence)
        assets = ["--terrain", area.terrain, "--vehicle", area.vehicle]
        assets += ["--landing-zones", area.landing_zones]
        for length in (km, 10 * km):
            mission = area.mission(1000 * length, length // 2, 10)
            check(f"{length} km over terrain, 20 landing zones", mission, *assets)
        mission = area.mission(1000 * km, km // 2, 10)
        check(f"{km} km, the same with 11 zones", mission, *assets, "--fence", area.fence)
        in_flight(area)


if __name__ == "__main__":
    main()
