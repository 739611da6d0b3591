"""A generated detection task: squares, discs and triangles on a noisy ground, annotated in COCO's format."""

import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

CORNERS = {"square": 4, "disc": 24, "triangle": 3}


def outline(kind: str, left: int, top: int, side: int) -> np.ndarray:
    """The corners of a shape that fills the square box."""
    angles = (np.arange(CORNERS[kind]) + 0.5) * 2 * np.pi / CORNERS[kind]
    points = np.stack([np.sin(angles), np.cos(angles)], 1)
    return (points - points.min(0)) / np.ptp(points, axis=0) * side + (left, top)


def write_shapes(folder: Path, name: str, count: int, size: int, seed: int) -> None:
    """Writes `count` images to folder/name/, and their boxes and masks to folder/name.json."""
    draws, half = np.random.default_rng(seed), size // 2
    (folder / name).mkdir(parents=True, exist_ok=True)
    images, annotations = [], []
    for number in range(1, count + 1):
        image = Image.fromarray(draws.integers(0, 90, (size, size, 3), dtype="uint8"))
        for quarter in draws.permutation(4)[: draws.integers(2, 4)].tolist():  # so that shapes never overlap
            category, side = int(draws.integers(len(CORNERS))), int(draws.integers(half // 2, half - 2))
            left, top = (half * cell + int(draws.integers(half - side)) for cell in divmod(quarter, 2))
            points = outline(list(CORNERS)[category], left, top, side).ravel().tolist()
            ImageDraw.Draw(image).polygon(points, fill=tuple(draws.integers(130, 256, 3).tolist()))
            shape = {"bbox": [left, top, side, side], "area": side * side, "segmentation": [points], "iscrowd": 0}
            annotations.append({"id": len(annotations) + 1, "image_id": number, "category_id": category + 1, **shape})
        image.save(folder / name / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": size, "height": size})
    categories = [{"id": number, "name": kind} for number, kind in enumerate(CORNERS, 1)]
    content = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    (folder / f"{name}.json").write_text(json.dumps(content), "utf-8")
