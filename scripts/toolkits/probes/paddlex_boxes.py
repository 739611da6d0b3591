"""`paddlex_boxes.py NAME MODEL_FOLDER IMAGE` saves what PaddleX's own predictor finds as boxes.npz."""

import sys

import numpy as np
import paddlex

name, folder, image = sys.argv[1:]
(result,) = paddlex.create_model(name, folder, device="cpu").predict(image, threshold=0.01)
assert result["boxes"]
np.savez("boxes.npz", boxes=[[box["cls_id"], 100 * box["score"], *box["coordinate"]] for box in result["boxes"]])
