import os
import stat

import pytest

from oarlock import system
from oarlock.formats.atomic import replacing, replacing_together


@pytest.fixture(autouse=True, params=["unnamed", "named"])
def kind_of_draft(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    if request.param == "named":
        monkeypatch.setattr(system, "create_unnamed_file", lambda folder: None)


def write(path, data):
    with replacing(path) as file:
        file.write(data)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_new_file_gets_its_folders_and_the_usual_mode(tmp_path):
    name = "权" * 85  # as long as a name can be
    write(f"a/b/{name}", b"new")
    assert contents(tmp_path / "a/b") == {name: b"new"}
    (tmp_path / "plain").touch()
    assert os.stat(f"a/b/{name}").st_mode == os.stat("plain").st_mode


def test_mode_and_symbolic_link_are_kept(tmp_path):
    write("store/real", b"old")
    os.chmod("store/real", 0o640)
    os.symlink("store/real", "latest")
    write("latest", b"new")
    assert os.readlink("latest") == "store/real"
    assert contents(tmp_path / "store") == {"real": b"new"}
    assert stat.S_IMODE(os.stat("latest").st_mode) == 0o640


def test_exception_leaves_every_old_file(tmp_path):
    write("a", b"old")
    with pytest.raises(KeyboardInterrupt), replacing_together(["a", "b"]) as files:
        for file in files:
            file.write(b"new")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a": b"old"}


def test_failed_rename_undoes_the_others(tmp_path, monkeypatch):
    write("a", b"old a")
    write("c", b"old c")
    replace = os.replace

    def refuse_c(source, target):
        if os.path.basename(target) == "c":
            raise PermissionError(target)
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(os, "replace", refuse_c)
        with replacing_together(["a", "b", "c"]) as files:
            for file in files:
                file.write(b"new")
    assert contents(tmp_path) == {"a": b"old a", "c": b"old c"}


def test_files_are_replaced_together(tmp_path):
    write("a", b"old")
    with replacing_together(["a", "b"]) as (first, second):
        first.write(b"1")
        second.write(b"2")
    assert contents(tmp_path) == {"a": b"1", "b": b"2"}


def test_pipe_is_written_and_folder_is_refused():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write("pipe", b"through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)
    os.mkdir("folder")
    with pytest.raises(IsADirectoryError, match="folder"):
        write("folder", b"")
