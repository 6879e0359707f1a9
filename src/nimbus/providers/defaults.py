from nimbus.core.presets import PRESETS, preset_of

KNOWN = PRESETS
known = preset_of
