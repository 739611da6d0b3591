"""`coco_score.py ANNOTATIONS OUTPUTS.npz` prints COCO's scores for what a detector's export made of images 1, 2, ..."""

import sys

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

truth = COCO(sys.argv[1])
boxes, counts = np.load(sys.argv[2]).values()
found = [
    {"image_id": image, "category_id": int(kind) + 1, "score": score, "bbox": [left, top, right - left, bottom - top]}
    for image, (kind, score, left, top, right, bottom) in zip(
        np.repeat(np.arange(1, len(counts) + 1), counts).tolist(), boxes.tolist(), strict=True
    )
]
scoring = COCOeval(truth, truth.loadRes(found), "bbox")
scoring.evaluate()
scoring.accumulate()
scoring.summarize()
