"""Zones for flights, in metres from home."""


def box(west, south, east, north, name="field", kind="inclusion", **more):
    corners = [[west, south], [east, south], [east, north], [west, north]]
    return {"name": name, "kind": kind, "polygon": corners, **more}
