"""For the package's own programs; a user's import of it changes nothing."""

import os


def keep_numpy_to_one_thread() -> None:
    """Call before numpy loads. Its idle threads spin, and our arrays are too small to gain."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
