"""Saves that are killed at each step, and folders in which nothing can be renamed."""

import errno
import itertools
import os
import shutil

import pytest

import paddle
from oarlock import system
from oarlock.formats.atomic import open_current, replacing_together

NAMES = ["weights", "optimizer", "scaler"]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    (tmp_path / "run").mkdir()
    monkeypatch.chdir(tmp_path / "run")


def forbid_renames(monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(system, "create_unnamed_file", lambda folder: None)
    for name in ("replace", "rename", "link"):
        monkeypatch.setattr(os, name, refuse)


def save(content, names=NAMES):
    with replacing_together(names, sync=False) as files:
        for file in files:
            file.write(content)


def read(name):
    with open_current(name) as file:
        return file.read()


def states_during(action, monkeypatch, tmp_path):
    """Copies of the folder as a kill would leave it, before and after each call that changes it."""
    copies, numbers, busy = [], itertools.count(), []

    def snapshot():
        if not busy:
            busy.append(True)
            copies.append(shutil.copytree(".", tmp_path / f"kill-{next(numbers)}"))
            busy.clear()

    def watched(function):
        def call(*arguments, **options):
            snapshot()
            result = function(*arguments, **options)
            snapshot()
            return result

        return call

    with monkeypatch.context() as patch:
        for owner, name in [(os, "replace"), (os, "unlink"), (os, "fsync"), (shutil, "copyfileobj")]:
            patch.setattr(owner, name, watched(getattr(owner, name)))
        action()
    return copies


@pytest.mark.parametrize("renames", [True, False])
@pytest.mark.parametrize("names", [NAMES, NAMES[:1]])
def test_a_kill_at_any_step_leaves_all_old_or_all_new(renames, names, monkeypatch, tmp_path):
    if not renames:
        forbid_renames(monkeypatch)
    save(b"old", names)
    seen = set()
    for folder in states_during(lambda: save(b"newer", names), monkeypatch, tmp_path):
        paths = [folder / name for name in names]
        (content,) = {read(path) for path in paths}
        seen.add(content)
        save(b"third", paths[-1:])
        assert [read(path) for path in paths] == [content] * (len(paths) - 1) + [b"third"]
    assert seen == {b"old", b"newer"} and sorted(os.listdir()) == sorted(names)


def test_a_kill_while_an_open_target_is_moved_aside(monkeypatch, tmp_path):
    """As on Windows, where nothing can be renamed onto an open file."""

    def onto_nothing(source, target):
        if os.path.exists(target):
            raise PermissionError(errno.EACCES, "Access is denied")
        os.rename(source, target)

    monkeypatch.setattr(os, "replace", onto_nothing)
    monkeypatch.setattr(system, "move_aside", lambda path, aside: os.rename(path, aside) is None)
    save(b"old")
    folders = states_during(lambda: save(b"newer"), monkeypatch, tmp_path)
    assert any(not (folder / "weights").exists() for folder in folders)
    for folder in folders:
        assert len({read(folder / name) for name in NAMES}) == 1
        save(b"third", [folder / "weights"])
        assert (folder / "weights").read_bytes() == b"third"
    assert sorted(os.listdir()) == sorted(NAMES)


def test_a_file_that_is_copied_in_after_a_kill_wins(monkeypatch, tmp_path):
    save(b"old")
    for folder in states_during(lambda: save(b"newer"), monkeypatch, tmp_path):
        (folder / "scaler").write_bytes(b"restored")
        assert read(folder / "scaler") == b"restored"


def test_a_failed_copy_keeps_the_draft(monkeypatch):
    def fill_disk(*arguments):
        raise OSError(errno.ENOSPC, "full")

    forbid_renames(monkeypatch)
    paddle.save({"epoch": 1}, "state")
    assert os.listdir() == ["state"]
    with monkeypatch.context() as patch, pytest.raises(OSError, match="holds the whole of"):
        patch.setattr(shutil, "copyfileobj", fill_disk)
        paddle.save({"epoch": 2}, "state")
    assert paddle.load("state") == {"epoch": 2}
    paddle.save({"epoch": 3}, "state")
    assert paddle.load("state") == {"epoch": 3} and os.listdir() == ["state"]


def model_with(kind):
    model = paddle.Model(paddle.nn.Linear(1, 1))
    model.prepare(kind(0.1, parameters=model.parameters()), paddle.nn.MSELoss())
    return model


def train(model):
    model.train_batch([paddle.ones([1, 1])], [paddle.full([1, 1], 9.0)])


def numbers(model):
    state = [*model.parameters(), *model._optimizer.state_dict().values()]
    return tuple(value.item() for value in state)


def test_a_killed_model_save_never_pairs_new_weights_with_an_old_optimizer(monkeypatch, tmp_path):
    model = model_with(paddle.optimizer.Adam)
    train(model)
    model.save("net")
    old = numbers(model)
    train(model)
    seen = set()
    for folder in states_during(lambda: model.save("net"), monkeypatch, tmp_path):
        resumed = model_with(paddle.optimizer.Adam)
        resumed.load(folder / "net")
        seen.add(numbers(resumed))
    assert seen == {old, numbers(model)}


def test_an_optimizer_without_state_replaces_an_older_one():
    for kind in (paddle.optimizer.Adam, paddle.optimizer.SGD):
        train(model := model_with(kind))
        model.save("net")
    assert paddle.load("net.pdopt") == {}
    model.load("net")


def test_a_killed_export_is_the_old_model_or_the_new(monkeypatch, tmp_path):
    def export(width):
        paddle.jit.save(paddle.nn.Linear(1, width), "net", [paddle.static.InputSpec([1, 1])])

    export(2)
    folders = states_during(lambda: export(3), monkeypatch, tmp_path)
    assert {paddle.jit.load(str(folder / "net"))(paddle.ones([1, 1])).shape[1] for folder in folders} == {2, 3}
