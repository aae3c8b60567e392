"""The bridge on a bus, against the scripted peer, with time that costs nothing."""

from collections import defaultdict
from functools import cache
from types import SimpleNamespace

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from geofence_guard.autopilot.mavros_topics import READINESS
from geofence_guard.autopilot.services import Nested
from geofence_guard.guard.mavros_bridge import MavrosBridge
from geofence_guard.guard.parameters import parameters
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.codecs import set_stamp
from geofence_guard.world.actions import Order
from geofence_guard.world.reports import FenceReport, MonitorReport
from test.mavros.peer import SERVICES, TOPICS, Peer, fill
from test.mavros.stand_in import TYPES

STEP = 0.05
COMMAND_TIMEOUT = 5.0


@cache
def types():
    """The standard messages and the stand-in's, with each service as its two messages."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, fields in TYPES.items():
        if "/msg/" in name:
            store.register(get_types_from_msg(fields.replace(", ", "\n"), name))
    return store


def new(kind):
    """A blank message that, like a real one, refuses a field it does not have."""
    return _blank(kind)()


@cache
def _blank(kind):
    fields = types().fielddefs[kind][1]
    makers = {name: _maker(*field) for name, field in fields}

    def start(self):
        for name, make in makers.items():
            setattr(self, name, make())

    return type(kind, (), {"__slots__": tuple(makers), "__init__": start})


def _maker(node, detail):
    if node is Nodetype.NAME:
        return _blank(detail)
    if node is Nodetype.BASE:
        return {"string": str, "bool": bool}.get(detail[0], int)
    return lambda: [0.0] * (detail[1] if node is Nodetype.ARRAY else 0)


def message(kind, **fields):
    return fill(new(kind), fields, new)


def _plain(value):
    if isinstance(value, Nested):
        return message(value.type, **value.fields)
    return list(map(_plain, value)) if isinstance(value, list) else value


class Rig(Bus):
    """A MavrosPort. `heard[topic]` holds each value published, and `sent[topic]` each message."""

    def __init__(self, peer=None, component=MavrosBridge, **chosen):
        super().__init__(now=1000.0, epoch=0.0)
        self.peer = peer or Peer()
        self.heard, self.sent = defaultdict(list), defaultdict(list)
        self.order = Order()
        self.others_alive = self.mavros_running = self.plugin_loaded = True
        self.publishers = {}
        self.stamp_error = 0.0
        self._timeouts = []
        self.bridge = self.add(component(self, parameters(chosen)))
        self._topics = {t.name: t for t in vars(self.bridge.mavros).values() if hasattr(t, "codec")}
        self.tap(self._note)

    def _note(self, now, topic, value):
        if topic in self.bridge.mavros.sent:
            self.sent[topic.name.rpartition("/")[2]].append(
                encoded := new(topic.codec.message_type)
            )
            topic.codec.encode(value, encoded, new)
        self.heard[topic].append(value)

    def run(self, seconds, each_step=lambda: None):
        for _ in range(round(seconds / STEP)):
            for name, fields in self.peer.messages(self.now):
                self.deliver(name, **fields)
            if self.others_alive:
                self.publish(topics.ORDER, self.order)
                self.publish(topics.MONITOR_STATUS, MonitorReport())
                self.publish(topics.FENCE_STATUS, FenceReport("ok"))
            while self._timeouts and self._timeouts[0][0] <= self.now:
                self._timeouts.pop(0)[1](self.now, SimpleNamespace(success=False, result=0))
            each_step()
            self.advance(round(self.now + STEP, 6))
        return self

    def deliver(self, name, age=0.0, **fields):
        topic = self._topics[name if name[0] == "/" else self.bridge.mavros.prefix + name]
        assert topic.codec.message_type == TOPICS.get(name, (topic.codec.message_type,))[0]
        arrived = message(topic.codec.message_type, **fields)
        if hasattr(arrived, "header"):
            set_stamp(arrived.header.stamp, self.now + self.stamp_error - age)
        self.publish(topic, topic.codec.decode(arrived))

    def command(self, action, **more):
        self.order = Order(self.order.serial + 1, action, "test", **more)
        return self

    def last(self, topic):
        return self.heard[topic][-1]

    @property
    def state(self):
        return self.last(topics.VEHICLE)

    @property
    def problems(self):
        return {each.kind: each.message for each in self.last(READINESS).problems}

    @property
    def modes_asked(self):
        return [call[1] for call in self.peer.calls if call[0] in ("command", "set_mode")]

    def said(self, kind):
        return [each.message for each in self.heard[topics.EVENTS] if each.kind == kind]

    def ask(self, service):
        replies = []
        self.services[service](self.now, lambda *reply: replies.append(reply))
        self.run(1)
        return replies[0]

    def request(self, call, answered):
        if not self.mavros_running or call.name not in SERVICES:
            return False
        assert call.type == SERVICES[call.name]
        fields = {"param2": 0.0, "param3": 0.0} | {k: _plain(v) for k, v in call.fields.items()}
        answer = self.peer.serve(call.name, SimpleNamespace(**fields))
        if answer is None:
            self._timeouts.append((self.now + COMMAND_TIMEOUT, answered))
        else:
            response = SimpleNamespace(result=SimpleNamespace())
            self.defer(lambda: fill(response, answer, new), answered)
        return True

    def offer_slow(self, name, serve):
        self.services[name] = serve

    def other_publishers(self, topic):
        if topic.endswith("/state"):
            return ["/mavros/sys"] * self.mavros_running
        return self.publishers.get(topic, [])

    def topics_of_type(self, _kind):
        return [name for name in self.publishers if name.endswith("/state")]

    def has_subscriber(self, _topic):
        return self.plugin_loaded


def connected(peer=None, **chosen):
    """A rig whose start-up is over."""
    return Rig(peer, **chosen).run(2)
