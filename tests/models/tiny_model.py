"""A model of the SmolLM2 kind with random weights, small enough to convert and run in any test."""

import json

import ml_dtypes
import numpy as np
from gguf.vocab import bytes_to_unicode
from safetensors.numpy import save

from specc.models.convert import SMOLLM_SPLIT

WIDTH = 64
TOKENS = ["<end>", *bytes_to_unicode().values(), "ab"]


def random_weights():
    shapes = {"model.embed_tokens.weight": (len(TOKENS), WIDTH), "model.norm.weight": (WIDTH,)}
    for name in ("input_layernorm", "post_attention_layernorm"):
        shapes[f"model.layers.0.{name}.weight"] = (WIDTH,)
    for name in ("q", "k", "v", "o"):
        shapes[f"model.layers.0.self_attn.{name}_proj.weight"] = (WIDTH, WIDTH)
    for name in ("gate", "up", "down"):
        shapes[f"model.layers.0.mlp.{name}_proj.weight"] = (WIDTH, WIDTH)
    random = np.random.default_rng(0)
    return {name: random.uniform(-1, 1, shape).astype(ml_dtypes.bfloat16) for name, shape in shapes.items()}


def repository_files(weights):
    """The contents of the model's files, by name."""
    config = {
        "model_type": "llama",
        "num_hidden_layers": 1,
        "max_position_embeddings": 8192,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "rms_norm_eps": 1e-5,
        "rope_theta": 10000.0,
        "vocab_size": len(TOKENS),
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    tokenizer = {
        "pre_tokenizer": {"pretokenizers": SMOLLM_SPLIT},
        "model": {"vocab": {token: index for index, token in enumerate(TOKENS)}, "merges": ["a b"]},
        "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
    }
    template = "{% for message in messages %}{{ message.content }}\n{% endfor %}"
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": template}).encode(),
        "model.safetensors": save(weights),
    }
