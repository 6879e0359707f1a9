"""Measurements, each run as `python -m benchmarks.NAME`. They use the tests' simulators."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
