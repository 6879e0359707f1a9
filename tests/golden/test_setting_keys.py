"""A key that a release has taken must never stop a later start. GOLDEN_UPDATE=1 adds the new ones."""

import os
from pathlib import Path
from typing import get_args, get_origin

from nimbus.core.settings import Settings
from nimbus.core.settings.reading import RETIRED
from nimbus.core.settings.section import Section

PINNED = Path(__file__).with_name("setting_keys.txt")


def keys(kind, prefix=""):
    if get_origin(kind) in (dict, list):
        return keys(get_args(kind)[-1], prefix + "*." * (get_origin(kind) is dict))
    if not (isinstance(kind, type) and issubclass(kind, Section)):
        return set()
    fields = kind.model_fields.items()
    return {k for name, f in fields for k in keys(f.annotation, f"{prefix}{name}.") or {prefix + name}}


def test_every_key_that_was_ever_valid_is_still_valid_or_retired():
    if os.environ.get("GOLDEN_UPDATE"):
        PINNED.write_text("\n".join(sorted({*PINNED.read_text().split(), *keys(Settings)})) + "\n")
    assert set(PINNED.read_text().split()) - keys(Settings) - set(RETIRED) == set()
