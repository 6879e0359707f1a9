"""Fetches the small chat model, the recogniser and the voice that the `model` tests run."""

from pathlib import Path

from nimbus.providers.local.choices import SMALL
from nimbus.providers.local.models import obtain
from nimbus.providers.speech import programs, whisper

FOLDER = Path(__file__).resolve().parents[2] / ".tools" / "models"

print(obtain(FOLDER, SMALL.name).path)
print(whisper.obtain(FOLDER, ""))
print(programs.piper_voice(programs.PIPER_VOICE))
