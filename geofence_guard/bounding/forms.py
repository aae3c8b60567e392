"""Checks each form of setpoint, by way of the velocity that it amounts to.

A safe one passes in its own form. Any other becomes a velocity, on which the autopilot closes the
loop whatever the wind or the weight.
"""

import cmath
import math

from geofence_guard.bounding.limiter import Limiter
from geofence_guard.bounding.odometry import lean_push
from geofence_guard.bounding.survey import CUSHION
from geofence_guard.bounding.thrust import ThrustMap, climb_rate
from geofence_guard.world.plane import capped
from geofence_guard.world.setpoints import Frame, Setpoint
from geofence_guard.world.vectors import ZERO, Quaternion, Vec, add, is_finite, subtract, yaw_of

OPEN_LOOP = 0.6
"""Seconds for which the autopilot keeps up an acceleration after being told a velocity."""
CALM = 1.0
"""Seconds for which a form must be safe before it is used again. Each change of form restarts
the autopilot's controller."""
STEADY = 0.7
"""The m/s² above which the change back waits, since the autopilot would keep that lean."""
NEGLIGIBLE = 0.1
"""The m/s by which a position target's approach may differ from the safe one."""
TILT = "the tilt limit"


def refusal(setpoint: Setpoint) -> str:
    """Why a setpoint cannot be checked; empty if it can."""
    velocity, position, acceleration, attitude, thrust, yaw, yaw_rate, _, unchecked = setpoint
    if unchecked:
        return f"{unchecked} cannot be checked"
    numbers = (velocity or ()) + (position or ()) + (acceleration or ()) + (attitude or ())
    if not numbers:
        return "a setpoint that commands no motion cannot be checked"
    if not is_finite((*numbers, thrust or 0.0, yaw or 0.0, yaw_rate or 0.0)):
        return "the setpoint holds NaN or infinity"
    if attitude and (thrust is None or len(numbers) > 4 or abs(math.hypot(*attitude) - 1) > 0.01):
        return "an attitude needs a unit quaternion and a thrust, and nothing else"
    return ""


class Forms:
    def __init__(self, limiter: Limiter) -> None:
        self._limiter, self._thrust = limiter, ThrustMap()
        self._tracker = limiter.tracker
        self._replaced_until, self._replaced_for = -math.inf, ""

    def anchored(self, setpoint: Setpoint) -> Setpoint:
        """An offset from the vehicle as a fixed place, so that repeating it does not move it."""
        motion = self._tracker.odometry.motion
        if setpoint.frame is not Frame.BODY or setpoint.position is None or motion is None:
            return setpoint
        return setpoint._replace(
            position=add(motion.position, self._turned(setpoint.position, Frame.BODY)),
            velocity=setpoint.velocity and self._turned(setpoint.velocity, Frame.BODY),
            acceleration=setpoint.acceleration and self._turned(setpoint.acceleration, Frame.BODY),
            yaw=None if setpoint.yaw is None else setpoint.yaw + yaw_of(motion.attitude),
            frame=Frame.SITE,
        )

    def check(self, now: float, setpoint: Setpoint) -> Setpoint:
        """The setpoint itself if it is safe. The limiter's `cause` says why if it is not."""
        if setpoint.position is not None:
            return self._position(now, setpoint, setpoint.position)
        if setpoint.velocity is not None:
            return self._velocity(now, setpoint, setpoint.velocity)
        if setpoint.acceleration is not None:
            return self._acceleration(now, setpoint, setpoint.acceleration)
        assert setpoint.attitude is not None
        return self._attitude(now, setpoint, setpoint.attitude)

    def _velocity(self, now: float, setpoint: Setpoint, velocity: Vec) -> Setpoint:
        limiter = self._limiter
        wanted = self._turned(velocity, setpoint.frame)
        if setpoint.acceleration is not None:
            wanted = add(wanted, self._fed(self._turned(setpoint.acceleration, setpoint.frame)))
        safe = limiter.limit(now, wanted, CUSHION)
        self._tracker.sent(safe)
        return setpoint if safe is wanted else self._as_velocity(setpoint, safe)

    def _position(self, now: float, setpoint: Setpoint, position: Vec) -> Setpoint:
        limiter = self._limiter
        offset = limiter.scene.vehicle.local_offset if setpoint.frame is Frame.LOCAL else ZERO
        asked, limiter.cause = add(position, offset), ""
        target = limiter.clip(asked)
        clipped_for = limiter.cause
        if clipped_for:
            setpoint = setpoint._replace(
                position=subtract(target, offset), velocity=None, acceleration=None
            )
        wanted = self._approach(now, target, setpoint.velocity or ZERO)
        wanted = add(wanted, self._fed(setpoint.acceleration or ZERO))
        safe = limiter.limit(now, wanted, 0.0)
        unsafe = math.dist(safe, wanted) > NEGLIGIBLE or (limiter.cause and not limiter.located)
        if self._replaced(now, limiter.cause if unsafe else ""):
            self._tracker.sent(safe)
            return self._as_velocity(setpoint, safe)
        limiter.cause = clipped_for
        self._tracker.sent(wanted, steering=False)
        return setpoint

    def _approach(self, now: float, target: Vec, moving: Vec) -> Vec:
        """The velocity with which to reach a target that moves, or stop on one that does not."""
        limiter = self._limiter
        vehicle, odometry = limiter.vehicle, self._tracker.odometry
        across, upward = self._tracker.across.response, self._tracker.upward.response
        look, rise = self._tracker.outlooks(now)
        drift = complex(moving[0], moving[1])
        run = complex(target[0], target[1]) - odometry.place - look.committed
        run += drift * (across.dead_time + across.settling)
        height = target[2] - odometry.up - rise.committed.real
        height += moving[2] * (upward.dead_time + upward.settling)
        height = height if limiter.climbs else 0.0
        # The autopilot slows one axis to keep the line straight.
        speed = min(across.gentle.speed(abs(run)), vehicle.autopilot_speed)
        steepest = vehicle.autopilot_climb_speed if height > 0 else vehicle.autopilot_descent_speed
        climb = min(upward.gentle.speed(abs(height)), steepest)
        if abs(height) * speed > abs(run) * steepest:
            speed = steepest * abs(run) / abs(height)
        level = drift + (run * (speed / abs(run)) if run else 0)
        return level.real, level.imag, moving[2] + math.copysign(climb, height)

    def _acceleration(self, now: float, setpoint: Setpoint, acceleration: Vec) -> Setpoint:
        east, north, lift = self._turned(acceleration, setpoint.frame)
        upward = self._tracker.upward
        climb = (
            upward.target + capped(lift, upward.response.acceleration) * upward.response.settling
        )
        probed = self._climb_after(now, lift)
        return self._open_loop(now, setpoint, complex(east, north), (probed, probed), climb.real)

    def _attitude(self, now: float, setpoint: Setpoint, attitude: Quaternion) -> Setpoint:
        tracker, vehicle = self._tracker, self._limiter.vehicle
        thrust, lean = min(max(setpoint.thrust or 0.0, 0.0), 1.0), lean_push(attitude)
        if abs(lean) > 1.02 * vehicle.full_lean:
            self._replaced(now, TILT)
        push = capped(lean, vehicle.full_lean) + tracker.odometry.drift
        if vehicle.thrust_is_climb_rate:
            climb = climb_rate(thrust, vehicle)
            safe = self._open_loop(now, setpoint, push, (climb, climb), climb)
            if safe is setpoint:
                tracker.upward.wanted = climb
            return safe
        least, greatest = self._thrust.lifts(thrust, vehicle)
        probed = self._climb_after(now, least), self._climb_after(now, greatest)
        safe = self._open_loop(now, setpoint, push, probed, self._thrust.climb(thrust, vehicle))
        if safe is setpoint and not tracker.grounded:
            self._thrust.passed(now, thrust, tracker.odometry.lift, vehicle.delay)
        else:
            self._thrust.interrupted()
        return safe

    def _climb_after(self, now: float, lift: float) -> float:
        _, rise = self._tracker.outlooks(now)
        return rise.velocity.real + lift * (self._tracker.upward.response.dead_time + OPEN_LOOP / 2)

    def _open_loop(
        self,
        now: float,
        setpoint: Setpoint,
        push: complex,
        probed: tuple[float, float],
        climb: float,
    ) -> Setpoint:
        """`probed` are the extremes of the climb rate it may lead to, and `climb` its stand-in."""
        limiter, across = self._limiter, self._tracker.across
        (look, _), (acceleration, _, _, settling, _) = self._tracker.outlooks(now), across.response
        for seconds, rate in zip((settling + OPEN_LOOP, settling), probed, strict=True):
            probe = look.velocity + push * seconds
            limiter.limit(now, (probe.real, probe.imag, rate), CUSHION)
            if limiter.cause:
                break
        if not self._replaced(now, limiter.cause):
            self._tracker.pushed(push)
            return setpoint
        level = across.target + capped(push, acceleration) * settling
        safe = limiter.limit(now, (level.real, level.imag, climb), CUSHION)
        limiter.cause = limiter.cause or self._replaced_for
        self._tracker.sent(safe)
        return self._as_velocity(setpoint, safe)

    def _replaced(self, now: float, cause: str) -> bool:
        if cause:
            self._replaced_until, self._replaced_for = now + CALM, cause
        elif now < self._replaced_until and abs(self._tracker.odometry.push) > STEADY:
            self._replaced_until = max(self._replaced_until, now + CALM / 2)
        if replaced := now < self._replaced_until:
            self._limiter.cause = self._replaced_for
        return replaced

    def _fed(self, acceleration: Vec) -> Vec:
        """The velocity that an acceleration adds, when it is fed forward."""
        across, upward = self._tracker.across.response, self._tracker.upward.response
        east, north, up = acceleration
        return east * across.settling, north * across.settling, up * upward.settling

    def _turned(self, vector: Vec, frame: Frame) -> Vec:
        if frame is not Frame.BODY:
            return vector
        level = complex(vector[0], vector[1]) * cmath.rect(1.0, self._yaw())
        return level.real, level.imag, vector[2]

    def _yaw(self) -> float:
        motion = self._tracker.odometry.motion
        return yaw_of(motion.attitude) if motion else 0.0

    def _as_velocity(self, setpoint: Setpoint, velocity: Vec) -> Setpoint:
        yaw = yaw_of(setpoint.attitude) if setpoint.attitude else setpoint.yaw
        if yaw is not None and setpoint.frame is Frame.BODY and not setpoint.attitude:
            yaw += self._yaw()
        return Setpoint(velocity, None, None, None, None, yaw, setpoint.yaw_rate)
