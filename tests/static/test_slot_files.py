"""Datasets over slot files."""

import gzip
import pickle
import sys

import numpy as np
import pytest
from systems import not_on_windows

import paddle
from paddle import static
from paddle.distributed import fleet
from paddle.static import slot_files


def dataset_of(paths, kind=paddle.distributed.InMemoryDataset, **settings):
    variables = [static.data("ids", [None, 1], "int64", lod_level=1), static.data("x", [None, 2])]
    dataset = kind()
    dataset.init(use_var=[*variables, static.data("label", [None, 1], "int32")], **settings)
    dataset.set_filelist(paths)
    if kind is paddle.distributed.InMemoryDataset:
        dataset.load_into_memory()
    dataset.prepare_to_run()
    return dataset


def samples_of(dataset):
    found = []
    for feed in dataset.batches(0, 1):
        ids = np.split(np.array(feed["ids"])[:, 0].view(np.uint64), feed["ids"].lod()[0][1:-1])
        found += zip([each.tolist() for each in ids], feed["x"].tolist(), feed["label"][:, 0].tolist(), strict=True)
    return found


@pytest.mark.parametrize("kind", [paddle.distributed.InMemoryDataset, paddle.distributed.QueueDataset])
def test_random_files_are_read_as_they_were_written(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(slot_files, "_BLOCK_BYTES", 500)
    rng, written, paths = np.random.default_rng(0), [], [tmp_path / name for name in ("a", "b.gz", "empty", "c")]
    for path in paths:
        lines = []
        for _ in range(60 * (path.name != "empty")):
            ids = (rng.integers(0, 2**64, rng.integers(1, 13), np.uint64) >> np.uint64(rng.integers(64))).tolist()
            written.append((ids, np.float32(rng.normal(size=2) * 1e-4).tolist(), int(rng.integers(9))))
            label = written[-1][2] * (1.0 if path.name == "c" else 1)
            words = [len(ids), *ids, 2, *written[-1][1], 1, label, 2, "not", "used"]
            lines.append(
                rng.choice([" ", "\t", "  "]).join(map(str, words)) + rng.choice(["\n", " \r\n", "\n\n", "\r"])
            )
        path.write_bytes((gzip.compress if path.suffix else bytes)("".join(lines).encode()))
    dataset = dataset_of(paths, kind, batch_size=7, thread_num=2, fs_name="", parse_ins_id=False)
    assert samples_of(dataset) == written
    if kind is paddle.distributed.InMemoryDataset:
        dataset.local_shuffle()
        shuffled = samples_of(dataset)
        assert shuffled != written and sorted(shuffled) == sorted(written)
        dataset.memory = pickle.loads(pickle.dumps(dataset.memory[3:9]))
        assert samples_of(dataset) == shuffled[3:9]


def test_floats_are_read_as_python_reads_them():
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=300) * 10.0 ** rng.integers(-9, 22, 300)).tolist()
    words = [form % x for x in numbers for form in ("%r", "%.6f", "%.25f", "%d")] + ["-0.0", ".5", "5.", "+1", "-inf"]
    for dtype in (np.dtype("float32"), np.dtype("float64")):
        parser = slot_files._Parser([slot_files.Slot("x", dtype, len(words), False)])
        (column,) = parser.samples(slot_files._Words(f"{len(words)} {' '.join(words)}\n".encode())).columns()
        assert column.values.tobytes() == np.array([float(word) for word in words], dtype).tobytes()


GOOD = "1 4 2 0.5 1 1 0\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"9 4 2 0.5 1 1 0", "'ids' has the count 9, and 6 words follow"),
        (b"1 4 2 0.5 1", "ends before the slot 'label'"),
        (b"1 4.5 2 0.5 1 1 0", "'ids' holds int64, and '4.5' is none"),
        (b"1 18446744073709551616 2 0.5 1 1 0", "'ids' holds int64"),
        (b"1 4 2 0.5 1 1 2147483648", "'label' holds int32"),
        (b"1 4 2 0.5 1-2 1 0", "'x' holds float32"),
        (b"1 - 2 0.5 1 1 0", "'ids' holds int64"),
        (b"1 4 2 0.5.1 1 1 0", "'x' holds float32"),
        (b"0 2 0.5 1 1 0", "'ids' has 0 numbers"),
        (GOOD.strip().encode() + b" " + GOOD.encode(), "6 slots, and the file's first has 3"),
        (b"1,4,2,0.5,1,1,0", "separator seems to be ','"),
        (GOOD.encode("utf-16"), "UTF-16"),
        ("1 点击".encode("gbk"), "not UTF-8"),
    ],
)
def test_a_bad_line_has_its_place_and_cause(line, message, tmp_path, monkeypatch):
    monkeypatch.setattr(slot_files, "_BLOCK_BYTES", 40)
    (tmp_path / "part").write_bytes(GOOD.encode() * 4 + b"\n" + line)
    with pytest.raises(ValueError, match=f"part, line 6: .*{message}"):
        dataset_of([tmp_path / "part"])


def test_compressed_files_and_commands(tmp_path):
    (path := tmp_path / "part.gz").write_bytes(gzip.compress(GOOD.encode() * 9000))
    command = f'"{sys.executable}" -S -c "import sys; sys.stdout.write(sys.stdin.read()[:%d]); sys.exit(%d)"'
    assert dataset_of([path], pipe_command=command % (2 * len(GOOD), 0)).get_memory_data_size() == 2
    first_line = f'"{sys.executable}" -S -c "print(input())"'
    assert dataset_of([path], pipe_command=first_line).get_memory_data_size() == 1
    with pytest.raises(RuntimeError, match=r"status 3 on .*part.gz"):
        dataset_of([path], pipe_command=command % (len(GOOD) + 3, 3))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"part\.gz is not a whole gzip file"):
        dataset_of([path])
    with pytest.raises(NotImplementedError, match="parse_ins_id"):
        dataset_of([path], parse_ins_id=True)


@not_on_windows("has a shell that gives the status of a pipeline's last command")
def test_a_failure_inside_a_pipeline_is_reported(tmp_path):
    (path := tmp_path / "part").write_text(GOOD * 90000)
    assert dataset_of([path], pipe_command="cat | head -n 2").get_memory_data_size() == 2
    with pytest.raises(RuntimeError, match=r"status 3 on .*part"):
        dataset_of([path], pipe_command="(head -n 2; exit 3) | cat")


def test_settings_that_are_off_are_taken():
    dataset = fleet.InMemoryDataset()
    dataset.set_queue_num(2), dataset.set_fleet_send_batch_size(9), dataset.set_fleet_send_sleep_seconds(1)
    dataset.set_hdfs_config("", ""), dataset.set_download_cmd("cat"), dataset.set_parse_content(False)
    with pytest.raises(NotImplementedError, match="parse_ins_id"):
        dataset.set_parse_ins_id(True)


def test_a_data_generator(monkeypatch, capsys):
    class Doubling(fleet.MultiSlotDataGenerator):
        def generate_sample(self, line):
            return lambda: [[("ids", [int(word) * 2 for word in line.split()]), ("click", [1])]]

    monkeypatch.setattr("sys.stdin", ["21 1\n", "3\n"])
    Doubling().run_from_stdin()
    assert capsys.readouterr().out == "2 42 2 1 1\n1 6 1 1\n"
    monkeypatch.setattr("sys.stdin", ["\n"])
    with pytest.raises(ValueError, match="'ids' needs a list of one number or more"):
        Doubling().run_from_stdin()
