"""Datasets over slot files: a sample on each line, and in it, for each variable, a count and that many numbers."""

from __future__ import annotations

import math
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from oarlock.collectives.team import Team
from oarlock.core import rng
from oarlock.core.tensor import Tensor
from paddle.distributed.collective import world_team
from paddle.distributed.fleet.roles import file_share
from paddle.static.columns import Column, Samples, in_batches, joined
from paddle.static.scope import DenseTensor
from paddle.static.slot_files import Slot, read_slots

# Paddle's settings for remote file systems, parameter servers and ids on each line, with the values that turn them off.
_OFF = {
    "fs_name": "",
    "fs_ugi": "",
    "download_cmd": "cat",
    "input_type": 0,
    "data_feed_type": "MultiSlotInMemoryDataFeed",
    "parse_ins_id": False,
    "parse_content": False,
    "fea_eval": False,
    "merge_size": -1,
    "use_ps_gpu": False,
}
_PIECE = 4096  # samples that are copied at a time
_TUNING = ("queue_num", "fleet_send_batch_size", "fleet_send_sleep_seconds", "candidate_size")  # which change no result


class DatasetBase:
    def __init__(self) -> None:
        self.filelist: list[str] = []
        self.own_files: list[str] = []  # this rank's
        self.use_var: list[Tensor] = []
        self.batch_size, self.thread_num, self.pipe_command = 1, 1, "cat"

    def set_batch_size(self, batch_size: int) -> None:
        self.batch_size = _positive("the batch size", batch_size)

    def set_thread(self, thread_num: int) -> None:
        self.thread_num = _positive("the number of threads", thread_num)

    def set_filelist(self, filelist: Iterable[Any]) -> None:
        self.filelist = [os.fspath(path) for path in filelist]

    def set_use_var(self, var_list: Sequence[Tensor]) -> None:
        """The variables that the slots of a line are for, in order."""
        self.use_var = list(var_list)

    def set_pipe_command(self, pipe_command: str) -> None:
        """A shell command that gets each file on its standard input, and prints the lines to read."""
        self.pipe_command = pipe_command

    def init(self, **settings: Any) -> None:
        """Sets any of batch_size, thread_num, use_var and pipe_command."""
        setters = {"batch_size": self.set_batch_size, "thread_num": self.set_thread, "use_var": self.set_use_var}
        setters["pipe_command"] = self.set_pipe_command
        settings = {
            name: value
            for name, value in settings.items()
            if name not in _TUNING and not (name in _OFF and (not value or value == _OFF[name]))
        }
        if unknown := settings.keys() - setters.keys():
            raise NotImplementedError(f"datasets here have no setting {', '.join(sorted(unknown))}")
        for name, value in settings.items():
            setters[name](value)  # type: ignore[operator]

    update_settings = _init_distributed_settings = init
    _set_batch_size, _set_thread, _set_use_var = set_batch_size, set_thread, set_use_var
    _set_pipe_command = set_pipe_command

    def set_queue_num(self, queue_num: int) -> None:
        """Has no effect."""

    def set_fleet_send_batch_size(self, fleet_send_batch_size: int = 1024) -> None:
        """Has no effect."""

    def set_fleet_send_sleep_seconds(self, fleet_send_sleep_seconds: int = 0) -> None:
        """Has no effect."""

    def set_hdfs_config(self, fs_name: str, fs_ugi: str) -> None:
        """Both must be empty, since files are local."""
        self.init(fs_name=fs_name, fs_ugi=fs_ugi)

    def set_download_cmd(self, download_cmd: str) -> None:
        """It must be "cat", since files are local."""
        self.init(download_cmd=download_cmd)

    def set_parse_ins_id(self, parse_ins_id: bool) -> None:
        """It must be off."""
        self.init(parse_ins_id=parse_ins_id)

    def set_parse_content(self, parse_content: bool) -> None:
        """It must be off."""
        self.init(parse_content=parse_content)

    _set_queue_num, _set_hdfs_config, _set_download_cmd = set_queue_num, set_hdfs_config, set_download_cmd
    _set_fleet_send_batch_size, _set_fleet_send_sleep_seconds = set_fleet_send_batch_size, set_fleet_send_sleep_seconds
    _set_parse_ins_id, _set_parse_content = set_parse_ins_id, set_parse_content

    def _set_use_ps_gpu(self, use_ps_gpu: Any) -> None:
        self.init(use_ps_gpu=use_ps_gpu)

    def desc(self) -> str:
        slots = [{"name": x.name, "type": "float" if x.dtype.is_float else "uint64"} for x in self.use_var]
        return _description(self.batch_size, [slot | {"is_dense": "true", "is_used": "true"} for slot in slots])

    def read(self, paths: Sequence[str]) -> Iterator[Samples]:
        if not self.use_var:
            raise ValueError("the dataset has no variables; call set_use_var first")
        for path in paths:
            yield from read_slots(path, list(map(Slot.of, self.use_var)), self.pipe_command)

    def _share_files(self) -> None:
        """A list that all ranks have is shared out. Lists that differ are the ranks' shares already."""
        team = world_team()
        lists = team.gather_objects("share out a dataset's files", sorted(self.filelist))
        is_common = team.size > 1 and lists.count(lists[0]) == team.size
        files = team.broadcast_object("put the files in one order", self.filelist, 0) if is_common else self.filelist
        self.own_files = file_share(files, team.rank, team.size) if is_common else files

    def prepare_to_run(self) -> None:
        self._share_files()

    def samples(self, part: int, parts: int) -> Iterable[Samples]:
        """One thread's share."""
        return self.read(self.own_files[part::parts])

    def pooled_samples(self, team: Team) -> Iterable[Samples]:
        """On the team's first rank, the shares of all its ranks."""
        return self.read(_pooled(team, self.own_files))

    def feed_of(self, batch: Samples) -> dict[str, Any]:
        return {x.name: _fed_value(x, column) for x, column in zip(self.use_var, batch.columns())}

    def batches(self, part: int, parts: int) -> Iterator[dict[str, Any]]:
        return map(self.feed_of, in_batches(self.samples(part, parts), self.batch_size))


def _fed_value(variable: Tensor, column: Column) -> Any:
    inner = variable.shape[1:]
    if column.offsets is None:
        return column.values.reshape([-1, *inner] if variable.ndim else [])
    counts = np.diff(column.offsets)
    if getattr(variable, "lod_level", 0):
        inner = [abs(size) for size in inner]
        return DenseTensor([(counts // math.prod(inner)).tolist()]).hold(Tensor.wrap(column.values.reshape(-1, *inner)))
    if (counts != counts[0]).any():
        raise ValueError(f"the samples of a batch differ in length for {variable.name!r}; give it a lod_level of 1")
    return column.values.reshape(len(counts), *inner)


def _pooled(team: Team, own: list[Any]) -> list[Any]:
    if team.size == 1:
        return own
    shares = team.swap_objects("pool the data of a pipeline", [own] + [[]] * (team.size - 1))
    return [each for share in shares for each in share]


def _positive(what: str, number: int) -> int:
    if not isinstance(number, int) or number < 1:
        raise ValueError(f"{what} must be a positive integer, not {number!r}")
    return number


class QueueDataset(DatasetBase):
    """Reads its files as it goes. Each thread takes whole files."""

    def local_shuffle(self) -> None:
        raise NotImplementedError("a QueueDataset can't be shuffled; use an InMemoryDataset")

    def global_shuffle(self, fleet: Any = None) -> None:
        self.local_shuffle()


class InMemoryDataset(DatasetBase):
    """Holds all of its samples, so that they can be shuffled."""

    def __init__(self) -> None:
        super().__init__()
        self.memory: Samples | None = None
        self._dealt = 0  # how many samples all ranks have, once they have been dealt evenly
        self._loading: tuple[threading.Thread, list[BaseException]] | None = None

    def load_into_memory(self, is_shuffle: bool = False) -> None:
        """Reads this rank's share of the files."""
        self._share_files()
        self._load()
        if is_shuffle:
            self.local_shuffle()

    def _load(self) -> None:
        self.memory, self._dealt = joined(self._read_on_threads()), 0

    def _read_on_threads(self) -> Iterator[Samples]:
        """The files in order. All but one of each `thread_num` are read ahead."""
        with ThreadPoolExecutor(self.thread_num) as pool:
            for at in range(0, len(self.own_files), self.thread_num):
                first, *others = self.own_files[at : at + self.thread_num]
                ahead = pool.map(lambda path: joined(self.read([path])), others)
                yield from self.read([first])
                for samples in ahead:
                    yield from in_batches([samples], _PIECE)

    def prepare_to_run(self) -> None:
        self._loaded()

    def preload_into_memory(self, thread_num: int | None = None) -> None:
        """Loads in the background, until `wait_preload_done`."""
        errors: list[BaseException] = []
        self._share_files()

        def load() -> None:
            try:
                self._load()
            except Exception as error:
                errors.append(error)

        self._loading = threading.Thread(target=load), errors
        self._loading[0].start()

    def wait_preload_done(self) -> None:
        if self._loading is not None:
            (thread, errors), self._loading = self._loading, None
            thread.join()
            if errors:
                raise errors[0]

    def _loaded(self) -> Samples:
        if self.memory is None:
            raise RuntimeError("the dataset holds no samples; call load_into_memory first")
        return self.memory

    def local_shuffle(self) -> None:
        self._shuffle(rng.default_generator.next_seed())

    def _shuffle(self, seed: int) -> None:
        memory = self._loaded()
        self.memory = memory[np.random.default_rng(seed).permutation(len(memory))]

    def global_shuffle(self, fleet: Any = None, thread_num: int = 12) -> None:
        """Deals the samples of all ranks out again, evenly and at random."""
        team, memory, seed = world_team(), self._loaded(), rng.default_generator.next_seed()
        if team.size > 1:
            counts, seeds = zip(*team.gather_objects("shuffle the dataset", (len(memory), seed)))
            start, self._dealt = sum(counts[: team.rank]), sum(counts)
            owners = np.random.default_rng(seeds[0]).permutation(self._dealt)[start : start + len(memory)] % team.size
            piles = [memory[np.flatnonzero(owners == rank)] for rank in range(team.size)]
            self.memory = joined(team.swap_objects("deal the samples", piles))
        self._shuffle(seed + team.rank)

    def release_memory(self) -> None:
        self.memory = None

    def get_memory_data_size(self, fleet: Any = None) -> int:
        """The number of samples on this rank, or with `fleet`, on all."""
        own = len(self.memory or ())
        return own if fleet is None else sum(world_team().gather_objects("count the samples", own))

    get_shuffle_data_size = get_memory_data_size

    def samples(self, part: int, parts: int) -> Iterable[Samples]:
        memory = self._loaded()
        return [memory[len(memory) * part // parts : len(memory) * (part + 1) // parts]]

    def pooled_samples(self, team: Team) -> Iterable[Samples]:
        memory = self._loaded()
        # A rank that was dealt a sample fewer repeats one, so that all have as many batches.
        is_short = team.size < world_team().size and len(memory) * world_team().size < self._dealt
        return _pooled(team, [memory, memory[:is_short]])


class DatasetFactory:
    def create_dataset(self, datafeed_class: str = "QueueDataset") -> DatasetBase:
        kinds = {"QueueDataset": QueueDataset, "InMemoryDataset": InMemoryDataset}
        if datafeed_class not in kinds:
            raise ValueError(f"there is no dataset {datafeed_class!r}; the kinds are {', '.join(kinds)}")
        return kinds[datafeed_class]()


def _description(batch_size: int, slots: Sequence[dict[str, str]]) -> str:
    lines = ['name: "MultiSlotDataFeed"', f"batch_size: {batch_size}", "multi_slot_desc {"]
    for slot in slots:
        fields = [f'{key}: "{value}"' if key in ("name", "type") else f"{key}: {value}" for key, value in slot.items()]
        lines += ["  slots {", *(f"    {field}" for field in fields), "  }"]
    return "\n".join([*lines, "}", ""])


class DataFeedDesc:
    """The batch size and the slots, from a file in protobuf's text form."""

    def __init__(self, proto_file: Any) -> None:
        with open(proto_file, encoding="utf-8-sig") as file:
            text = file.read()
        size = re.search(r"batch_size\s*:\s*(\d+)", text)
        self.batch_size = int(size[1]) if size else 32
        field = r'(\w+)\s*:\s*(?:"([^"]*)"|(\S+))'
        self.slots = [
            {key: quoted or plain for key, quoted, plain in re.findall(field, body)}
            for body in re.findall(r"slots\s*:?\s*\{([^}]*)\}", text)
        ]
        if not self.slots or not all("name" in slot for slot in self.slots):
            raise ValueError(f"{proto_file} does not describe named slots")

    def set_batch_size(self, batch_size: int) -> None:
        self.batch_size = _positive("the batch size", batch_size)

    def _mark(self, names: Sequence[str], key: str) -> None:
        slots = {slot["name"]: slot for slot in self.slots}
        if unknown := set(names) - slots.keys():
            raise ValueError(f"there are no slots named {sorted(unknown)}")
        for name in names:
            slots[name][key] = "true"

    def set_dense_slots(self, dense_slots_name: Sequence[str]) -> None:
        self._mark(dense_slots_name, "is_dense")

    def set_use_slots(self, use_slots_name: Sequence[str]) -> None:
        self._mark(use_slots_name, "is_used")

    def desc(self) -> str:
        return _description(self.batch_size, self.slots)
