"""Downloads into a cache. A file appears under its name only when it is whole and has the right checksum."""

from __future__ import annotations

import filecmp
import hashlib
import http.client
import logging
import os
import shutil
import tarfile
import tempfile
import urllib.error
import urllib.parse
import urllib.request
import zipfile
from pathlib import Path, PureWindowsPath
from typing import Any

from oarlock.formats.atomic import current, replacing
from oarlock.formats.side_files import is_side_file

logger = logging.getLogger(__name__)

DATA_HOME = os.path.expanduser("~/.cache/paddle/dataset")
WEIGHTS_HOME = os.path.expanduser("~/.cache/paddle/hapi/weights")
DOWNLOAD_RETRY_LIMIT = 3
_TIMEOUT_SECONDS = 30


def is_url(path: str) -> bool:
    """Whether this is an HTTP or HTTPS address."""
    return path.startswith(("http://", "https://"))


def get_weights_path_from_url(url: str, md5sum: str | None = None) -> str:
    """The path of a file of weights, which is downloaded unless the cache has it."""
    return get_path_from_url(url, WEIGHTS_HOME, md5sum)


def dataset_file(given: Any, argument: str, download: bool, dataset: str, url: str, md5sum: str) -> str:
    """The path that was `given` as a dataset's `argument`, or else that of the published file in the cache."""
    if given is None and not download:
        raise AssertionError(f"the dataset {dataset} needs {argument}, since download is False")
    return os.fspath(given or get_path_from_url(url, os.path.join(DATA_HOME, dataset), md5sum, decompress=False))


def get_path_from_url(
    url: str,
    root_dir: str,
    md5sum: str | None = None,
    check_exist: bool = True,
    decompress: bool = True,
    method: str = "get",
) -> str:
    """The path of a file in `root_dir`, which is downloaded unless it is there. An archive is unpacked beside it."""
    name = os.path.basename(urllib.parse.urlsplit(url).path)
    if not is_url(url) or name in ("", ".", ".."):
        raise AssertionError(f"{url!r} is not the HTTP or HTTPS address of a file")
    path = os.path.join(root_dir, name)
    if not (check_exist and os.path.isfile(path) and current(path) == path and _md5check(path, md5sum)):
        _download(url, path, md5sum)
    return _decompress(path) if decompress and (tarfile.is_tarfile(path) or zipfile.is_zipfile(path)) else path


def _md5check(fullname: str, md5sum: str | None = None) -> bool:
    return md5sum is None or md5file(fullname) == md5sum.lower()


class _BadDownloadError(Exception):
    pass


def _download(url: str, path: str, md5sum: str | None) -> None:
    for attempt in range(1, DOWNLOAD_RETRY_LIMIT + 1):
        try:
            return _fetch(url, path, md5sum)
        except (
            _BadDownloadError,
            urllib.error.URLError,
            http.client.HTTPException,
            ConnectionError,
            TimeoutError,
        ) as error:
            if attempt == DOWNLOAD_RETRY_LIMIT or 400 <= getattr(error, "code", 0) < 500:
                raise RuntimeError(f"{url} could not be downloaded: {error}. You can put it at {path}") from error


def _fetch(url: str, path: str, md5sum: str | None) -> None:
    from tqdm import tqdm

    digest, received = hashlib.md5(usedforsecurity=False), 0
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, replacing(path) as file:
        promised = response.length
        with tqdm(total=promised, unit="B", unit_scale=True, desc=os.path.basename(path), disable=None) as bar:
            while chunk := response.read(1 << 20):
                file.write(chunk)
                digest.update(chunk)
                received += len(chunk)
                bar.update(len(chunk))
        if promised is not None and received != promised:
            raise _BadDownloadError(f"only {received} of its {promised} bytes came")
        if md5sum is not None and digest.hexdigest() != md5sum.lower():
            raise _BadDownloadError(f"its MD5 sum is {digest.hexdigest()}, not {md5sum}")


def _decompress(fname: str) -> str:
    """Unpacks an archive beside itself. Gives its one top member, or else a folder named after it.

    Several processes may do this at once: each unpacks in private, and only whole files are moved into place.
    """
    folder = os.path.dirname(fname)
    with tempfile.TemporaryDirectory(dir=folder or ".", prefix=".oarlock-") as scratch:
        unpacked = Path(scratch, "unpacked")
        unpacked.mkdir()
        _extract(fname, unpacked)
        tops = os.listdir(unpacked)
        result = os.path.join(folder, tops[0]) if len(tops) == 1 else os.path.splitext(fname)[0]
        _move_into_place(unpacked / tops[0] if len(tops) == 1 else unpacked, Path(result))
    return result


def _extract(fname: str, folder: Path) -> None:
    if not tarfile.is_tarfile(fname):
        with zipfile.ZipFile(fname) as archive:  # it keeps every member inside the folder
            archive.extractall(folder, [name for name in archive.namelist() if _is_content(name)])
        return
    with tarfile.open(fname) as tar:
        # The "data" filter would need Python 3.11.4. Plain files with checked names are safe without it.
        tar.extraction_filter = lambda member, path: member
        for member in tar:
            name = PureWindowsPath(member.name)  # which knows the separators and roots of every system
            if name.anchor or ".." in name.parts:
                raise RuntimeError(f"{fname} has the member {member.name!r}, which lies outside its folder")
            if member.isfile() and _is_content(member.name):
                tar.extract(member, folder, set_attrs=False)


def _is_content(member: str) -> bool:
    return not any(map(is_side_file, member.split("/")))


def _move_into_place(source: Path, target: Path) -> None:
    """Moves a file, or merges a folder. A file that is already right is not touched, since others may be reading it."""
    if source.is_file() and target.is_file() and filecmp.cmp(source, target, shallow=False):
        return
    try:
        os.replace(source, target)
    except OSError:  # the folder is there already, or nothing can be renamed here
        if source.is_dir():
            target.mkdir(exist_ok=True)
            for member in list(source.iterdir()):
                _move_into_place(member, target / member.name)
        else:
            with source.open("rb") as content, replacing(target) as file:
                shutil.copyfileobj(content, file)


def _get_unique_endpoints(trainer_endpoints: list[str]) -> set[str]:
    """One endpoint for each machine."""
    return set({endpoint.partition(":")[0]: endpoint for endpoint in sorted(trainer_endpoints, reverse=True)}.values())


def md5file(fname: str) -> str:
    """A file's MD5 sum in hexadecimal."""
    with open(fname, "rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
