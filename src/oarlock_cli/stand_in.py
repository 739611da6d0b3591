"""`oarlock stand-in`: a wheel with PaddlePaddle's name and no files, so that pip sees no need for the real one."""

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


def run(options: argparse.Namespace) -> Report:
    if not re.fullmatch(r"\d+(\.\d+)*", options.as_version):
        raise ValueError(f"{options.as_version!r} is not a version such as 3.3.1")
    version = options.as_version + STAND_IN_TAG
    stem = f"{options.name.replace('-', '_')}-{version}"
    summary = "An empty stand-in. Oarlock provides the paddle package in this environment."
    metadata = f"Metadata-Version: 2.1\nName: {options.name}\nVersion: {version}\nSummary: {summary}\n"
    files = {
        f"{stem}.dist-info/METADATA": metadata,
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nGenerator: oarlock\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    digests = {name: base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()) for name, text in files.items()}
    rows = [f"{name},sha256={digests[name].decode().rstrip('=')},{len(text)}\n" for name, text in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "".join([*rows, f"{stem}.dist-info/RECORD,,\n"])
    path = os.path.join(options.folder, f"{stem}-py3-none-any.whl")
    with replacing(path) as file, zipfile.ZipFile(file, "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return Report({"wheel": path}, [path])
