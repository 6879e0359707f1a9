"""Speech to text and text to speech, through a provider or on this machine."""

from nimbus.providers.speech.audio import Audio
from nimbus.providers.speech.service import Speech

__all__ = ["Audio", "Speech"]
