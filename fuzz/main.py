"""Runs one target under atheris: main.py TARGET [libFuzzer's arguments]."""

import sys
from importlib import import_module
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # the simulated providers write the sample streams

with atheris.instrument_imports(include=["nimbus", "cronsim", "markdown_it"], enable_loader_override=False):
    target = import_module(f"targets.{sys.argv.pop(1)}")

atheris.Setup(sys.argv, target.check)
atheris.Fuzz()
