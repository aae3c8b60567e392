def box(west, south, east, north, **more):
    corners = [[west, south], [east, south], [east, north], [west, north]]
    return {"name": "field", "kind": "inclusion", "polygon": corners, **more}


def test_smoke(fly):
    flight = fly("copter", [box(-100, -100, 100, 100)], at=(0, 30, 20))
    flight.push(north=5)
    flight.wait(5)
    assert flight.truth.speed > 4
