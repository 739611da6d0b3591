"""Loads a tiny seeded PaddleOCR-VL from safetensors, runs it on an image, and saves what it gave as read.npz."""

import json
import zlib
from pathlib import Path

import numpy as np
from paddlex.inference.models.doc_vlm.modeling.paddleocr_vl import PaddleOCRVLForConditionalGeneration as Reader
from paddlex.inference.models.doc_vlm.modeling.paddleocr_vl._config import PaddleOCRVLConfig
from safetensors.numpy import save_file

import paddle

START, IMAGE, END = 90, 91, 92
SIZES = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
CONFIG = {
    **SIZES,
    **{"vocab_size": 96, "num_key_value_heads": 2, "head_dim": 128, "max_position_embeddings": 128},
    **{"vision_start_token_id": START, "image_token_id": IMAGE, "video_token_id": 93},
    "rope_scaling": {"mrope_section": [16, 24, 24], "rope_type": "default", "type": "default"},
    "vision_config": {**SIZES, "image_size": 56, "patch_size": 14},
}

blank, weights = Reader(PaddleOCRVLConfig(**CONFIG)), {}
transposed = set(blank.get_transpose_weight_keys())
for name, tensor in blank.get_hf_state_dict().items():
    shape = tensor.shape[::-1] if name in transposed else tensor.shape
    noise = np.random.default_rng(zlib.crc32(name.encode())).normal(0, 0.15, shape)
    weights[name] = np.float32(noise + ("norm" in name and "weight" in name))
Path("model").mkdir(exist_ok=True)
Path("model/config.json").write_text(json.dumps(CONFIG))
save_file(weights, "model/model.safetensors", metadata={"format": "pt"})

model = Reader.from_pretrained("model", dtype="float32", convert_from_hf=True)
model.eval()
ids = paddle.to_tensor([[1, START, *[IMAGE] * 8, END, 7]])
inputs = {
    "input_ids": ids,
    "attention_mask": paddle.ones_like(ids),
    "image_grid_thw": paddle.to_tensor([[1, 4, 8]]),
    "pixel_values": paddle.to_tensor(np.random.default_rng(0).standard_normal((32, 3, 14, 14), "float32")),
}
logits = model(**inputs, return_dict=True).logits
logits.square().mean().backward()
gradients = [float(each.grad.norm()) for _, each in sorted(model.named_parameters()) if each.grad is not None]
with paddle.no_grad():
    tokens = model.generate(inputs, max_new_tokens=8, use_cache=True)[0]
np.savez("read.npz", logits=logits.numpy(), gradients=gradients, tokens=tokens.numpy())
