"""`oarlock stand-in`: a wheel with another package's name, so that pip sees no need for the real one.

PaddlePaddle's has no files. That of paddle2onnx leads its command and its module to `oarlock_cli.paddle2onnx`.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import os
import re
import zipfile

from oarlock.formats.atomic import replacing
from oarlock.installation import STAND_IN_TAG
from oarlock_cli.report import Report

_CONVERTER = {
    "paddle2onnx/__init__.py": "from oarlock_cli.paddle2onnx import export\nfrom paddle2onnx import command\n",
    "paddle2onnx/command.py": "from oarlock_cli.paddle2onnx import export as c_paddle_to_onnx, main\n\n"
    'if __name__ == "__main__":\n    raise SystemExit(main())\n',
}


def run(options: argparse.Namespace) -> Report:
    is_converter = options.name == "paddle2onnx"
    number = ("2.1.0" if is_converter else "3.3.1") if options.as_version is None else options.as_version
    if not re.fullmatch(r"\d+(\.\d+)*((a|b|rc)\d+)?", number):
        raise ValueError(f"{number!r} is not a version such as 3.3.1")
    version = number + STAND_IN_TAG
    stem = f"{options.name.replace('-', '_')}-{version}"
    summary = "A stand-in. Oarlock does the work of this package in this environment."
    metadata = f"Metadata-Version: 2.1\nName: {options.name}\nVersion: {version}\nSummary: {summary}\n"
    files = {
        f"{stem}.dist-info/METADATA": metadata,
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nGenerator: oarlock\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if is_converter:
        files |= _CONVERTER
        files["paddle2onnx/__init__.py"] += f'\n__version__ = "{number}"\n'
        files[f"{stem}.dist-info/METADATA"] += "Requires-Dist: onnx>=1.19\n"
        files[f"{stem}.dist-info/entry_points.txt"] = "[console_scripts]\npaddle2onnx = oarlock_cli.paddle2onnx:main\n"
    digests = {name: base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()) for name, text in files.items()}
    rows = [f"{name},sha256={digests[name].decode().rstrip('=')},{len(text)}\n" for name, text in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "".join([*rows, f"{stem}.dist-info/RECORD,,\n"])
    path = os.path.join(options.folder, f"{stem}-py3-none-any.whl")
    with replacing(path) as file, zipfile.ZipFile(file, "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return Report({"wheel": path}, [path])
