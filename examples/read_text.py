"""Reads the text in an image with PP-OCR models that you have downloaded.

    python examples/read_text.py page.png --detector ch_PP-OCRv4_det_infer --recognizer ch_PP-OCRv4_rec_infer \
        --alphabet ppocr_keys_v1.txt

Each model folder holds `inference.pdiparams` and `inference.pdmodel` or `inference.json`. Leave out `--detector` for an
image of one line. Lines must be roughly level; PaddleOCR and RapidOCR, which run on Oarlock too, straighten them.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from paddle import inference

DETECTOR_SIDE = 960  # the longest side that the detector is shown
DETECTOR_STEP = 32  # its input's sides are multiples of this
LINE_HEIGHT = 48


def open_model(folder):
    """Return a function from an image to the model's output for it."""
    predictor = inference.create_predictor(inference.Config(folder))

    def run(image):
        blue_first = np.asarray(image, np.float32).transpose(2, 0, 1)[None, ::-1]
        predictor.get_input_handle(predictor.get_input_names()[0]).copy_from_cpu(blue_first / 127.5 - 1)
        predictor.run()
        return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()[0]

    return run


def stretches(marks):
    """The (start, stop) of each run of true values."""
    return np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2).tolist()


def blobs(mask, left=0, top=0):
    """Cut a mask along its blank rows and columns until no cut is left, and yield the pieces in reading order."""
    for y0, y1 in stretches(mask.any(1)):
        for x0, x1 in stretches(mask[y0:y1].any(0)):
            if (y1 - y0, x1 - x0) == mask.shape:
                yield left, top, left + x1, top + y1
            else:
                yield from blobs(mask[y0:y1, x0:x1], left + x0, top + y0)


def find_lines(image, detect):
    """Yield an image of each line of text."""
    shrink = min(DETECTOR_SIDE / max(image.size), 1)
    size = [max(round(side * shrink / DETECTOR_STEP), 1) * DETECTOR_STEP for side in image.size]
    scale = np.tile(np.divide(image.size, size), 2)
    for left, top, right, bottom in blobs(detect(image.resize(size))[0] > 0.3):
        width, height = right - left, bottom - top
        if min(width, height) >= 3:
            margin = 0.9 * width * height / (width + height)  # the detector marks only the core of a line
            box = np.array([left - margin, top - margin, right + margin, bottom + margin]) * scale
            yield image.crop(box.clip(0, image.size * 2).round().astype(int).tolist())


def read_line(image, recognize, alphabet):
    width = max(round(image.width * LINE_HEIGHT / image.height), LINE_HEIGHT)
    scores = recognize(image.resize((width, LINE_HEIGHT)))
    symbols = ["", *alphabet, " "]  # the first means "no new character"
    if scores.shape[1] not in (len(symbols), len(symbols) - 1):
        raise ValueError(f"the recognizer knows {scores.shape[1] - 2} characters, and the alphabet has {len(alphabet)}")
    best = scores.argmax(1)
    return "".join(symbols[index] for index in best[np.diff(best, prepend=-1) != 0]).strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("image")
    parser.add_argument("--detector", help="the folder of a text detection model")
    parser.add_argument("--recognizer", required=True, help="the folder of a text recognition model")
    parser.add_argument("--alphabet", required=True, type=Path, help="the recognizer's characters, one on each line")
    args = parser.parse_args()
    try:
        alphabet = args.alphabet.read_text(encoding="utf-8-sig").rstrip("\n").split("\n")
        image = ImageOps.exif_transpose(Image.open(args.image)).convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        recognize = open_model(args.recognizer)
        for line in find_lines(image, open_model(args.detector)) if args.detector else [image]:
            if text := read_line(line, recognize, alphabet):
                print(text)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
