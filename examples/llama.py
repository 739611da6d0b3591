"""A Llama-style language model that reads a Hugging Face folder: `load(folder)`, and then `Generator(model)`."""

import json
import math
from pathlib import Path

import numpy as np
from safetensors.paddle import load_file

import paddle
from paddle import nn
from paddle.incubate.nn.functional import fused_rms_norm
from paddle.nn.functional.flash_attention import flash_attention

FAMILIES = ("llama", "qwen2", "qwen3")
PRECISIONS = ("stored", "float32", "bfloat16", "int8", "int4")
PROMPT_PIECE = 256  # a long prompt is read in pieces of so many tokens, which bounds its memory


def rotary_rates(config, size):
    """The angle by which each pair of a head's elements turns from one position to the next."""
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    rates = rope.get("rope_theta", config.get("rope_theta", 10000)) ** (-np.arange(0, size, 2) / size)
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind == "llama3":  # slow pairs are slowed further, by `factor`
        turns = rope["original_max_position_embeddings"] * rates / (2 * math.pi)
        return rates * np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [1 / rope["factor"], 1])
    if kind != "default":
        raise ValueError(f"rotary embeddings of the type {kind!r} are not supported")
    return rates


def turned(x, cos, sin):
    half = x.shape[-1] // 2
    return x * cos + paddle.concat([-x[..., half:], x[..., :half]], -1) * sin


class Norm(nn.Layer):
    def __init__(self, size, config):
        super().__init__()
        self.weight, self.epsilon = self.create_parameter([size]), config["rms_norm_eps"]

    def forward(self, x):
        return fused_rms_norm(x, self.weight, None, self.epsilon, begin_norm_axis=-1)[0]


class Attention(nn.Layer):
    def __init__(self, config):
        super().__init__()
        width, self.size = config["hidden_size"], config["head_dim"]
        queries, keys = (self.size * config[name] for name in ("num_attention_heads", "num_key_value_heads"))
        has_bias = config.get("attention_bias", False)
        self.q_proj, self.k_proj, self.v_proj = (
            nn.Linear(width, each, bias_attr=has_bias or config["model_type"] == "qwen2")
            for each in (queries, keys, keys)
        )
        self.o_proj = nn.Linear(queries, width, bias_attr=has_bias)
        has_norms = config["model_type"] == "qwen3"
        self.q_norm, self.k_norm = (Norm(self.size, config) if has_norms else nn.Identity() for _ in range(2))

    def forward(self, x, cos, sin, past):
        q, k, v = (each(x).unflatten(2, [-1, self.size]) for each in (self.q_proj, self.k_proj, self.v_proj))
        q, k = turned(self.q_norm(q), cos, sin), turned(self.k_norm(k), cos, sin)
        if past:
            k, v = paddle.concat([past[0], k], 1), paddle.concat([past[1], v], 1)
        return self.o_proj(flash_attention(q, k, v, causal=True)[0].flatten(2)), (k, v)


class Block(nn.Layer):
    def __init__(self, config):
        super().__init__()
        width, inner = config["hidden_size"], config["intermediate_size"]
        self.input_layernorm, self.post_attention_layernorm = Norm(width, config), Norm(width, config)
        self.self_attn, self.mlp = Attention(config), nn.Layer()
        self.mlp.gate_proj, self.mlp.up_proj, self.mlp.down_proj = (
            nn.Linear(*sizes, bias_attr=config.get("mlp_bias", False))
            for sizes in [(width, inner), (width, inner), (inner, width)]
        )

    def forward(self, x, cos, sin, past):
        mixed, present = self.self_attn(self.input_layernorm(x), cos, sin, past)
        x = x + mixed
        h = self.post_attention_layernorm(x)
        return x + self.mlp.down_proj(nn.functional.silu(self.mlp.gate_proj(h)) * self.mlp.up_proj(h)), present


class Llama(nn.Layer):
    """From tokens, their positions and the cached keys and values: the next token's logits, and the new cache."""

    def __init__(self, config):
        super().__init__()
        if config.get("model_type") not in FAMILIES:
            raise ValueError(f"the model_type must be one of {FAMILIES}, not {config.get('model_type')!r}")
        if (
            config.get("hidden_act", "silu") != "silu"
            or config.get("use_sliding_window")
            or "quantization_config" in config
        ):
            raise ValueError("other activations than silu, sliding windows and quantised files are not supported")
        width, heads = config["hidden_size"], config["num_attention_heads"]
        config = {"head_dim": width // heads, "num_key_value_heads": heads} | {
            k: v for k, v in config.items() if v is not None
        }
        self.max_length = config["max_position_embeddings"]
        self.rates = paddle.to_tensor(np.tile(rotary_rates(config, config["head_dim"]), 2), "float32")
        self.embed_tokens = nn.Embedding(config["vocab_size"], width)
        self.layers = nn.LayerList(Block(config) for _ in range(config["num_hidden_layers"]))
        self.norm, self.lm_head = Norm(width, config), nn.Linear(width, config["vocab_size"], bias_attr=False)

    def forward(self, tokens, positions, cache):
        x, new_cache = self.embed_tokens(tokens), []
        angles = positions.astype("float32")[:, :, None, None] * self.rates
        cos, sin = angles.cos().astype(x.dtype), angles.sin().astype(x.dtype)
        for layer, past in zip(self.layers, cache or [None] * len(self.layers)):
            x, present = layer(x, cos, sin, past)
            new_cache.append(present)
        return self.lm_head(self.norm(x[:, -1])).astype("float32"), new_cache


def load(folder, precision="stored"):
    """The model of a folder with config.json and safetensors. Weights that keep their type stay in the mapped files."""
    config = json.loads((Path(folder) / "config.json").read_text("utf-8-sig"))
    with paddle.LazyGuard():
        model = Llama(config)
    state = {}
    for file in sorted(Path(folder).glob("model*.safetensors")):
        weights = load_file(file)
        # The largest first and one at a time: the pages of a weight that was converted are given back at once.
        for name in sorted(weights, key=lambda name: -weights[name].size):
            weight = weights.pop(name)
            weight = weight.astype(precision) if precision in ("float32", "bfloat16") else weight
            if not name.endswith("inv_freq"):
                state[name.removeprefix("model.")] = (
                    weight.T if name.endswith(("_proj.weight", "head.weight")) else weight
                )
    if config.get("tie_word_embeddings") and "embed_tokens.weight" in state:
        state["lm_head.weight"] = state["embed_tokens.weight"].T
    model.load_state_dict(state, assign=True)
    state.clear()
    if precision in ("int8", "int4"):
        for part in (
            model.lm_head,
            *model.layers,
        ):  # in turn, so that the pages of each are given back
            nn.quant.quantize_linear_layers(part, f"weight_only_{precision}", 64 if precision == "int4" else -1)
    return model.eval()


class Generator:
    """Continues lists of tokens. It keeps its cache, so a list that extends the last one costs only its new part."""

    def __init__(self, model):
        self.model, self.seen, self.cache = paddle.jit.to_static(model), [], None

    @paddle.no_grad()
    def logits(self, tokens):
        """The logits of the token that follows `tokens`."""
        if not 0 < len(tokens) <= self.model.max_length:
            raise ValueError(f"the model reads from 1 to {self.model.max_length} tokens, not {len(tokens)}")
        if len(tokens) <= len(self.seen) or tokens[: len(self.seen)] != self.seen:
            self.seen, self.cache = [], None
        while piece := tokens[len(self.seen) : len(self.seen) + PROMPT_PIECE]:
            positions = np.arange(len(piece))[None] + len(self.seen)
            logits, self.cache = self.model(paddle.to_tensor([piece]), paddle.to_tensor(positions), self.cache)
            self.seen += piece
        return logits

    def stream(self, tokens, limit, stops=(), temperature=0.0, top_p=1.0):
        """Yields up to `limit` new tokens, and ends before one of `stops`. A temperature of 0 takes the likeliest."""
        tokens, mass = list(tokens), paddle.to_tensor([top_p], "float32")
        for _ in range(limit):
            logits = self.logits(tokens)
            if temperature:
                token = paddle.tensor.top_p_sampling(nn.functional.softmax(logits / temperature), mass)[1].item()
            else:
                token = logits.argmax().item()
            if token in stops:
                return
            tokens.append(token)
            yield token
