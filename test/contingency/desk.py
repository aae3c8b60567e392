"""Writes missions and their surroundings in metres from home, and checks them as a user would."""

import json

import numpy as np
import rasterio
import yaml
from pyproj import Geod

from test.conftest import ROOT

RIDGE = ROOT / "config" / "ridge"
HOME = 46.0, 7.0
HOME_AMSL = 100.0
WGS84 = Geod(ellps="WGS84")
VEHICLE = yaml.safe_load((RIDGE / "vehicle.yaml").read_text())
AMSL, RELATIVE, TERRAIN = 0, 3, 10


def globe(east, north):
    """Latitude and longitude."""
    bearing, distance = np.degrees(np.arctan2(east, north)), np.hypot(east, north)
    lon, lat, _ = WGS84.fwd(HOME[1] + 0 * distance, HOME[0] + 0 * distance, bearing, distance)
    return lat, lon


def local(path):
    """East, north and height above home, for rows of latitude, longitude and height."""
    lat, lon, amsl = np.atleast_2d(path).T
    bearing, _, distance = WGS84.inv(0 * lon + HOME[1], 0 * lat + HOME[0], lon, lat)
    angle = np.radians(bearing)
    return np.column_stack([distance * np.sin(angle), distance * np.cos(angle), amsl - HOME_AMSL])


def item(command, east=None, north=None, up=0, *params, frame=RELATIVE):
    place = (0, 0) if east is None else globe(east, north)
    return frame, command, *(*params, 0, 0, 0, 0)[:4], *place, up


def takeoff(up):
    return item(22, up=up)


def to(east, north, up, **more):
    return item(16, east, north, up, **more)


def jump(target, repeats):
    return item(177, None, None, 0, target, repeats)


RTL = item(20)


def box(west, south, east, north, name="block", kind="exclusion", **more):
    corners = [[west, south], [east, south], [east, north], [west, north]]
    return {"name": name, "kind": kind, "polygon": corners, **more}


def point(east, north, **properties):
    geometry = {"type": "Point", "coordinates": globe(east, north)[::-1]}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def write_tiff(path, heights, transform, crs="EPSG:4326", **more):
    rows, columns = heights.shape
    shape = {"height": rows, "width": columns, "count": 1, "dtype": heights.dtype}
    with rasterio.open(path, "w", "GTiff", crs=crs, transform=transform, **shape, **more) as file:
        file.write(heights, 1)
    return path


def at_item(result, number):
    return [entry for entry in result["way_home"] if entry["item"] == number][-1]


def faults(result):
    return [(each["item"], each["reason"], each["zone"]) for each in result["conflicts"]]


class Desk:
    def __init__(self, folder, run):
        self.folder, self.run = folder, run

    def save(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def mission(self, *items, amsl=HOME_AMSL):
        rows = [(AMSL, 16, 0, 0, 0, 0, *HOME, amsl), *items]
        lines = ["\t".join(map(str, (n, 0, *row, 1))) for n, row in enumerate(rows)]
        return self.save("mission.waypoints", "\n".join(["QGC WPL 110", *lines]))

    def terrain(self, above_home, reach=3000, cell=20):
        """`above_home(east, north)` gives the ground's height."""
        steps = np.arange(-reach, reach + 1, cell, dtype=float)
        east, north = np.meshgrid(steps, steps[::-1])
        heights = (HOME_AMSL + above_home(east, north) + 0 * east).astype("float32")
        corner = reach + cell / 2
        crs = f"+proj=aeqd +lat_0={HOME[0]} +lon_0={HOME[1]} +datum=WGS84"
        transform = rasterio.Affine(cell, 0, -corner, 0, -cell, corner)
        return write_tiff(self.folder / "terrain.tif", heights, transform, crs)

    def words(self, mission, *words, zones=(), vehicle=None, **features):
        """`vehicle` changes the ridge's vehicle. `features` are obstacles and landing_zones."""
        words = ["check", self.mission(*mission) if isinstance(mission, list) else mission, *words]
        if zones:
            fence = {"origin": {"lat": HOME[0], "lon": HOME[1]}, "zones": zones}
            words += ["--fence", self.save("fence.json", fence)]
        if vehicle is not None:
            words += ["--vehicle", self.save("vehicle.json", VEHICLE | vehicle)]
        for name, each in features.items():
            collection = {"type": "FeatureCollection", "features": each}
            words += [f"--{name.replace('_', '-')}", self.save(f"{name}.geojson", collection)]
        return words

    def check(self, *words, **files):
        done = self.run(*self.words(*words, **files), "--json")
        assert done.exit_code in (0, 1), done.output
        result = json.loads(done.stdout)
        assert done.exit_code == (result["verdict"] != "go")
        return result

    def text(self, *words, **files):
        return self.run(*self.words(*words, **files)).output

    def refusal(self, *words, **files):
        done = self.run(*self.words(*words, **files))
        assert done.exit_code == 2, done.output
        return done.output
