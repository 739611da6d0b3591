import errno
import io
import os
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from paddle.utils.download import get_path_from_url

MEMBERS = {f"model/part/{number}": bytes([number]) * 100_000 for number in range(8)}


@pytest.fixture(params=["tar", "zip"])
def unpack(request, tmp_path):
    """Unpacks an archive from macOS that the cache already has."""
    members = MEMBERS | {"._model": b"", "__MACOSX/model/._part": b"", ".DS_Store": b""}
    path = tmp_path / f"archive.{request.param}"
    with tarfile.open(path, "w") if request.param == "tar" else zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            if request.param == "zip":
                archive.writestr(name, content)
            else:
                info = tarfile.TarInfo(name)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))

    def unpack_and_read(_=None):
        folder = Path(get_path_from_url(f"http://127.0.0.1/{path.name}", tmp_path))
        assert folder == tmp_path / "model"
        return {name: (tmp_path / name).read_bytes() for name in MEMBERS}

    return unpack_and_read


def test_ranks_that_unpack_at_once_read_whole_files(unpack):
    with ThreadPoolExecutor(4) as pool:
        assert all(found == MEMBERS for found in pool.map(unpack, range(12)))


def test_files_that_are_right_are_left_alone_and_others_are_mended(unpack, tmp_path):
    unpack()
    os.utime(tmp_path / "model/part/0", (1, 1))
    (tmp_path / "model/part/1").write_bytes(b"cut")
    assert unpack() == MEMBERS and os.path.getmtime(tmp_path / "model/part/0") == 1


def test_unpacking_where_nothing_can_be_renamed(unpack, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(os, "replace", refuse)
    assert unpack() == MEMBERS
