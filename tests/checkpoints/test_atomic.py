import mmap
import os
import stat

import pytest
from systems import WINDOWS, not_on_windows

from oarlock import system
from oarlock.formats.atomic import open_current, replacing, replacing_together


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


@not_on_windows("has no modes, and lets few users make symbolic links")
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


def test_an_open_file_is_replaced_and_its_reader_keeps_the_old(tmp_path):
    write("权重", b"old")
    with open_current("权重") as reader, mmap.mmap(reader.fileno(), 0, access=mmap.ACCESS_COPY) as mapped:
        for content in (b"newer", b"newest"):
            write("权重", content)
            assert (tmp_path / "权重").read_bytes() == content
        assert reader.read() == mapped[:] == b"old"
    assert contents(tmp_path) == {"权重": b"newest"}


def test_a_file_that_another_program_has_open_is_replaced(tmp_path):
    write("a", b"old")
    with open("a", "rb"):
        write("a", b"newer")
    assert contents(tmp_path) == {"a": b"newer"}


@not_on_windows("has no pipes among its files")
def test_pipe_is_written():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write("pipe", b"through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)


def test_folder_is_refused():
    os.mkdir("folder")
    with pytest.raises(PermissionError if WINDOWS else IsADirectoryError, match="folder"):
        write("folder", b"")
