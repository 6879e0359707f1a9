"""The models that are known by a short name."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Choice:
    name: str
    note: str
    size: int
    repo: str
    filename: str
    revision: str
    sha256: str


RECOMMENDED = Choice(
    name="qwen3-4b",
    note="Recommended. Trained to call tools, and quick on follow-up questions.",
    size=2_497_281_120,
    repo="unsloth/Qwen3-4B-Instruct-2507-GGUF",
    filename="Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
    revision="a06e946bb6b655725eafa393f4a9745d460374c9",
    sha256="3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597",
)
NEWER = Choice(
    name="qwen3.5-4b",
    note="Newer, but it may read the whole prompt again on each turn, which is slow on a CPU.",
    size=3_032_091_584,
    repo="ggml-org/Qwen3.5-4B-GGUF",
    filename="Qwen3.5-4B-Q4_K_M.gguf",
    revision="8d43d974efc48399cb58957ad49c8b26bf5a109c",
    sha256="217002fa8008ef4fc6d548353a3aebef055a96e6ff8e0e2c0953ef8254a89c14",
)
SMALL = Choice(
    name="smollm2-360m",
    note="Small and weak. Enough to see Nimbus run, not to rely on.",
    size=386_404_992,
    repo="HuggingFaceTB/SmolLM2-360M-Instruct-GGUF",
    filename="smollm2-360m-instruct-q8_0.gguf",
    revision="593b5a2e04c8f3e4ee880263f93e0bd2901ad47f",
    sha256="48ab3034d0dd401fbc721eb1df3217902fee7dab9078992d66431f09b7750201",
)
CHOICES = {choice.name: choice for choice in (RECOMMENDED, NEWER, SMALL)}

# The weights from which SMALL is built when its GGUF file cannot be had.
SMALL_SOURCE = "HuggingFaceTB/SmolLM2-360M-Instruct"
SMALL_SOURCE_REVISION = "a10cc1512eabd3dde888204e902eca88bddb4951"
SMALL_SOURCE_FILES = {
    "config.json": "",
    "tokenizer.json": "",
    "tokenizer_config.json": "",
    "model.safetensors": "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
}
