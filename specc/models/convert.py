"""Safetensors weights of the Llama family to GGUF, with no torch."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from specc.models.base import StatusCallback

Weights = NDArray[np.float32]
Type = gguf.GGMLQuantizationType

SMOLLM_SPLIT = [
    {"type": "Digits", "individual_digits": True},
    {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True},
]


def convertible(folder: Path) -> bool:
    """Whether the configuration in the folder is of the one kind that `convert` is right for."""
    config = _json(folder / "config.json")
    split = _json(folder / "tokenizer.json").get("pre_tokenizer") or {}
    return (
        config.get("model_type") == "llama"
        and not config.get("rope_scaling")
        and split.get("pretokenizers") == SMOLLM_SPLIT
        and "chat_template" in _json(folder / "tokenizer_config.json")
    )


def convert(folder: Path, target: Path, progress: StatusCallback) -> None:
    """Write the model in the folder as one file, at about 4.5 bits a weight."""
    config = _json(folder / "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    files: list[Any] = [
        safe_open(path, framework="numpy") for path in sorted(folder.glob("model*.safetensors"))
    ]
    tensors = [(file, name) for file in files for name in file.keys()]  # noqa: SIM118  (not a dict)
    for done, (file, name) in enumerate(tensors, 1):
        weights = file.get_tensor(name).astype(np.float32)
        if name.endswith("q_proj.weight"):
            weights = _interleaved(weights, config["num_attention_heads"])
        if name.endswith("k_proj.weight"):
            weights = _interleaved(weights, config["num_key_value_heads"])
        # The table of tokens loses the most from rounding, so it keeps 8 bits.
        stored = Type.Q4_0 if ".layers." in name else Type.Q8_0
        if weights.ndim == 1:
            stored = Type.F32
        renamed = names.get_name(name, try_suffixes=(".weight", ".bias")) or name
        writer.add_tensor(renamed, gguf.quantize(weights, stored), raw_dtype=stored)
        if 10 * done // len(tensors) > 10 * (done - 1) // len(tensors):
            progress(f"converted {done} of {len(tensors)} tensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    tokens = {index: token for token, index in tokenizer["model"]["vocab"].items()}
    tokens |= {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    ids = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens.get(index, f"[PAD{index}]") for index in ids])
    writer.add_token_types([gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in ids])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_json(folder / "tokenizer_config.json")["chat_template"])


def _interleaved(weights: Weights, heads: int) -> Weights:
    """Each head's rows in the order of llama.cpp's rotary embedding, which pairs neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())
