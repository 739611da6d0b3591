"""Downloads into a cache. A file appears under its name only when it is whole and has the right checksum."""

from __future__ import annotations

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

from oarlock.formats.atomic import replacing

logger = logging.getLogger(__name__)

WEIGHTS_HOME = os.path.expanduser("~/.cache/paddle/hapi/weights")
DOWNLOAD_RETRY_LIMIT = 3
_TIMEOUT_SECONDS = 30


def is_url(path: str) -> bool:
    """Whether this is an HTTP or HTTPS address."""
    return path.startswith(("http://", "https://"))


def get_weights_path_from_url(url: str, md5sum: str | None = None) -> str:
    """The path of a file of weights, which is downloaded unless the cache has it."""
    return get_path_from_url(url, WEIGHTS_HOME, md5sum)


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
    if not (check_exist and os.path.isfile(path) and _md5check(path, md5sum)):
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
    """Unpacks an archive beside itself. Gives its one top member, or else a folder named after it."""
    folder = os.path.dirname(fname)
    with tempfile.TemporaryDirectory(dir=folder or ".") as scratch:
        unpacked = os.path.join(scratch, "unpacked")
        os.mkdir(unpacked)
        if tarfile.is_tarfile(fname):
            with tarfile.open(fname) as tar:
                for member in tar:
                    if os.path.isabs(member.name) or ".." in member.name.replace("\\", "/").split("/"):
                        raise RuntimeError(f"{fname} has the member {member.name!r}, which lies outside its folder")
                    if member.isfile():  # links and devices are left out, and modes are not taken over
                        target = os.path.join(unpacked, member.name)
                        os.makedirs(os.path.dirname(target), exist_ok=True)
                        with tar.extractfile(member) as source, open(target, "wb") as file:  # type: ignore[union-attr]
                            shutil.copyfileobj(source, file)
        else:
            with zipfile.ZipFile(fname) as archive:
                archive.extractall(unpacked)  # it keeps every member inside the folder
        tops = os.listdir(unpacked)
        source_path = os.path.join(unpacked, tops[0]) if len(tops) == 1 else unpacked
        result = os.path.join(folder, tops[0]) if len(tops) == 1 else os.path.splitext(fname)[0]
        if os.path.isdir(source_path) and os.path.isdir(result):
            shutil.copytree(source_path, result, dirs_exist_ok=True)
        else:
            os.replace(source_path, result)
    return result


def _get_unique_endpoints(trainer_endpoints: list[str]) -> set[str]:
    """One endpoint for each machine."""
    return set({endpoint.partition(":")[0]: endpoint for endpoint in sorted(trainer_endpoints, reverse=True)}.values())


def md5file(fname: str) -> str:
    """A file's MD5 sum in hexadecimal."""
    with open(fname, "rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
