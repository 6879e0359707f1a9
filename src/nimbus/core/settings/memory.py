from nimbus.core.settings.section import Section


class MemorySettings(Section):
    embeddings: str = "local"
