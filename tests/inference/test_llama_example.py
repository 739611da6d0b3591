"""The chat example's model, against logits that Hugging Face's transformers gave for the same seeded weights."""

import json
import runpy
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save_file

example = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "examples" / "llama.py"))

SIZES = {"vocab_size": 32, "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "rms_norm_eps": 1e-5}
SIZES |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 40, "rope_theta": 100.0}
SLOWED = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 32}
CONFIGS = {
    "llama": {"tie_word_embeddings": True, "rope_scaling": {"rope_type": "llama3", **SLOWED}},
    "qwen2": {"tie_word_embeddings": False},
    "qwen3": {"tie_word_embeddings": False, "head_dim": 32},
}
TOKENS = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5]
LOGITS = {
    "llama": [-1.1368, -1.0992, 0.2052, -1.5567],
    "qwen2": [-0.3832, -0.9989, 1.7282, -0.7275],
    "qwen3": [0.4316, -0.268, 0.6883, 1.5803],
}


def write(folder, family):
    config, weights = {"model_type": family, **SIZES, **CONFIGS[family]}, [{}, {}]
    for at, (name, parameter) in enumerate(example.Llama(config).state_dict().items()):
        shape = parameter.shape if "embed" in name else parameter.shape[::-1]
        values = np.random.default_rng(zlib.crc32(name.encode())).normal("norm" in name, 0.15, shape)
        if "lm_head" not in name or not config["tie_word_embeddings"]:
            weights[at % 2][name if "lm_head" in name else f"model.{name}"] = np.float32(values)
    (folder / "config.json").write_text(json.dumps(config))
    for part, shard in enumerate(weights):
        save_file(shard, folder / f"model-{part}.safetensors", {"format": "pt"})


@pytest.mark.parametrize(
    ("family", "precision", "tolerance"),
    [("llama", "stored", 2e-4), ("qwen2", "int8", 0.1), ("qwen3", "stored", 2e-4)],
)
def test_logits_with_a_cache(tmp_path, family, precision, tolerance):
    write(tmp_path, family)
    generator = example.Generator(example.load(tmp_path, precision))
    for length in (5, 10, 11):
        logits = generator.logits(TOKENS[:length])
    np.testing.assert_allclose(logits.numpy()[0, :4], LOGITS[family], atol=tolerance)


def test_a_stream_stops_and_starts_again(tmp_path):
    write(tmp_path, "llama")
    generator = example.Generator(example.load(tmp_path))
    first = list(generator.stream(TOKENS[:5], 3))
    assert list(generator.stream(TOKENS[:5], 3, temperature=1, top_p=1e-6)) == first
    assert list(generator.stream(TOKENS[:5], 3, stops=first[:1])) == []
    with pytest.raises(ValueError, match="from 1 to 40 tokens"):
        generator.logits(TOKENS * 4)
