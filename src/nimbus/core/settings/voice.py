from pydantic import Field

from nimbus.core.settings.section import Section


class VoiceSettings(Section):
    stt: str = "auto"  # off, local, or a provider's name
    stt_model: str = ""
    language: str = Field("", pattern=r"^([a-z]{2,3})?$")  # empty: detected
    tts: str = "auto"  # off, local, piper, espeak, or a provider's name
    tts_model: str = ""
    tts_voice: str = Field("", max_length=200)
    piper_command: str = "piper"
