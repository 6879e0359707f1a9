"""Builds a Q8_0 GGUF file from SmolLM2's published weights. It knows no other family of models."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from nimbus.providers.downloads import Progress

Json = dict[str, Any]
Q8_0 = gguf.GGMLQuantizationType.Q8_0


def convert(source: Path, target: Path, progress: Progress) -> None:
    config = json.loads((source / "config.json").read_bytes())
    partial = target.with_suffix(".part")
    out = gguf.GGUFWriter(partial, "llama")
    out.add_name(target.stem)
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _add_shape(out, config)
    _add_tokenizer(out, source, config)
    _add_weights(out, source / "model.safetensors", config, progress)
    try:
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_tensors_to_file()
        out.close()
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _head_size(config: Json) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def _add_shape(out: gguf.GGUFWriter, config: Json) -> None:
    out.add_vocab_size(config["vocab_size"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_dimension_count(_head_size(config))
    out.add_rope_freq_base(float(config["rope_theta"]))
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(out: gguf.GGUFWriter, source: Path, config: Json) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    kind = gguf.TokenType
    rows = [(f"<unused{index}>", kind.UNUSED) for index in range(config["vocab_size"])]
    for text, index in tokenizer["model"]["vocab"].items():
        rows[index] = (text, kind.NORMAL)
    for added in tokenizer["added_tokens"]:
        rows[added["id"]] = (added["content"], kind.CONTROL if added["special"] else kind.USER_DEFINED)
    out.add_token_list([text for text, _ in rows])
    out.add_token_types([role for _, role in rows])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(out)  # merges, special ids, chat template


def _add_weights(out: gguf.GGUFWriter, file: Path, config: Json, progress: Progress) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    size = file.stat().st_size
    with safe_open(file, framework="numpy") as tensors:
        keys = sorted(tensors.keys())
        for done, key in enumerate(keys, 1):
            name = f"{names[key.removesuffix('.weight')]}.weight"
            weight = tensors.get_tensor(key).astype(np.float32)
            if ".q_proj." in key or ".k_proj." in key:
                weight = _pair_rotary_rows(weight, _head_size(config))
            if weight.ndim == 2:
                out.add_tensor(name, gguf.quantize(weight, Q8_0), raw_dtype=Q8_0)
            else:
                out.add_tensor(name, weight)
            progress("Converting to GGUF", size * done // len(keys), size)


def _pair_rotary_rows(weight: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """The hub rotates a head's row i with row i + size/2; GGUF rotates neighbours."""
    head, place = np.divmod(np.arange(len(weight)), size)
    source: NDArray[np.intp] = head * size + place // 2 + place % 2 * (size // 2)
    return weight[source]
