"""Runs every benchmark, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

failed = False
for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    if path.stem != "bare_node":
        print(f"\n== python -m benchmarks.{path.stem}", flush=True)
        failed |= subprocess.call([sys.executable, "-m", f"benchmarks.{path.stem}"]) != 0
sys.exit(failed)
