"""One thin rclpy shell per node."""

import sys
from typing import Any

from geofence_guard.threads import keep_numpy_to_one_thread

keep_numpy_to_one_thread()


def _no_traceback_for_ctrl_c(kind: type[BaseException], *rest: Any) -> None:
    """A launch that stops while nodes are loading must not bury the reason under theirs."""
    if kind is not KeyboardInterrupt:
        sys.__excepthook__(kind, *rest)


if sys.excepthook is sys.__excepthook__:
    sys.excepthook = _no_traceback_for_ctrl_c
