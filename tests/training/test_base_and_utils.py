import functools
import hashlib
import http.server
import io
import os
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import paddle
import paddle.distributed as dist
from paddle.utils import download
from paddle.vision.models import weights


def test_flags_are_typed_and_set_together_or_not_at_all():
    for bad, error in [({"FLAGS_absent": 1}, ValueError), ({"FLAGS_benchmark": "yes"}, TypeError)]:
        with pytest.raises(error, match=next(iter(bad))):
            paddle.set_flags({"FLAGS_call_stack_level": 2, **bad})
    assert paddle.get_flags("FLAGS_call_stack_level") == {"FLAGS_call_stack_level": 1}


def test_check_nan_inf_names_the_operator_forwards_backwards_and_on_other_threads():
    x = paddle.to_tensor([0.0], stop_gradient=False)
    paddle.set_flags({"FLAGS_check_nan_inf": True})
    try:
        with pytest.raises(RuntimeError, match="result of log"):
            x.log()
        with pytest.raises(RuntimeError, match="sqrt_grad"):
            x.sqrt().backward()
        with pytest.raises(RuntimeError, match="result of log"), ThreadPoolExecutor(1) as pool:
            pool.submit(x.log).result()
    finally:
        paddle.set_flags({"FLAGS_check_nan_inf": False})
    assert x.log().item() == float("-inf")


def test_flags_come_from_the_environment_before_anything_asks_for_them():
    settings = {"FLAGS_check_nan_inf": "True", "FLAGS_call_stack_level": "deep"}
    command = [sys.executable, "-c", "import paddle; paddle.zeros([1]).log()"]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=60)
    assert "result of log" in done.stderr and "FLAGS_call_stack_level=deep is ignored" in done.stderr


def test_only_the_cpu_is_on_offer():
    assert paddle.set_device("cpu") == paddle.CPUPlace() and paddle.device("gpu:1").index == 1
    assert paddle.device.cuda.device_count() == 0 and not paddle.is_compiled_with_cuda()
    for refused in (lambda: paddle.set_device("gpu"), lambda: paddle.CUDAPlace(0), paddle.device.max_memory_allocated):
        with pytest.raises(ValueError, match="not available"):
            refused()
    paddle.utils.require_version("2.6", paddle.version.full_version)
    with pytest.raises(RuntimeError, match="99"):
        paddle.utils.require_version("99")


def test_a_world_of_one_process():
    dist.init_parallel_env()
    x, gathered = paddle.to_tensor([1.0, 2.0]), []
    dist.all_reduce(x)
    dist.all_gather(gathered, x).wait()
    assert (dist.get_rank(), dist.get_world_size(), [part.tolist() for part in gathered]) == (0, 1, [[1, 2]])
    assert list(paddle.DataParallel(paddle.nn.Linear(1, 1)).state_dict()) == ["weight", "bias"]
    with pytest.raises(ValueError, match="rank 1"):
        dist.broadcast(x, src=1)


def test_nests_are_flattened_by_sorted_keys_and_rebuilt():
    nest = {"b": 1, "a": [2, (3,)]}
    assert paddle.utils.flatten(nest) == [2, 3, 1]
    assert paddle.utils.map_structure(lambda x, y: x + y, nest, nest) == {"b": 2, "a": [4, (6,)]}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Publishes a file on a server of this test's own, and gives its address and checksum."""
    folder = tmp_path / "served"
    folder.mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def publish(name, content):
            (folder / name).write_bytes(content)
            return f"http://127.0.0.1:{server.server_port}/{name}", hashlib.md5(content).hexdigest()

        yield publish
        server.shutdown()


def test_a_download_is_checked_cached_and_mended(served, tmp_path):
    url, checksum = served("file.bin", b"right")
    cache = tmp_path / "cache"
    for address, wanted, cause in [(url, "0" * 32, "MD5"), (url + "x", None, "404")]:
        with pytest.raises(RuntimeError, match=cause):
            download.get_path_from_url(address, cache, wanted)
    assert not list(cache.iterdir())
    (cache / "file.bin").write_bytes(b"damaged")
    path = download.get_path_from_url(url, cache, checksum)
    served("file.bin", b"changed")
    assert download.get_path_from_url(url, cache, checksum) == path and (cache / "file.bin").read_bytes() == b"right"


def test_an_archive_is_unpacked_only_inside_its_folder(served, tmp_path):
    def fetch(name, member):
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
            tar.addfile(tarfile.TarInfo(member))
        return download.get_path_from_url(served(name, buffer.getvalue())[0], tmp_path / "cache")

    assert os.listdir(fetch("good.tgz", "model/weights")) == ["weights"]
    with pytest.raises(RuntimeError, match="outside"):
        fetch("bad.tgz", "../../escaped")
    assert not list(tmp_path.rglob("escaped"))


def test_pretrained_weights_are_downloaded_and_loaded(served, tmp_path, monkeypatch):
    original, file = paddle.vision.models.squeezenet1_1(), io.BytesIO()
    paddle.save(original.state_dict(), file)
    monkeypatch.setattr(weights, "PUBLISHED", {"squeezenet1_1": served("net.pdparams", file.getvalue())})
    monkeypatch.setattr(download, "WEIGHTS_HOME", str(tmp_path / "cache"))
    assert paddle.vision.models.squeezenet1_1(pretrained=True)._conv.weight.tolist() == original._conv.weight.tolist()
    with pytest.raises(AssertionError, match="no weights"):
        paddle.vision.models.mobilenet_v1(pretrained=True, scale=0.25)


def test_the_lower_names_for_hooks_generators_and_memory():
    core, x, packed = paddle.base.core, paddle.to_tensor(3.0, stop_gradient=False), []
    core.eager.register_saved_tensors_hooks(lambda x: packed.append(x) or x, lambda x: x)
    y = x.exp()
    core.eager.reset_saved_tensors_hooks()
    y.exp().backward()
    assert len(packed) == 1
    assert core.default_cuda_generator(0) is core.default_custom_device_generator(None) is paddle.seed(1)
    for ask in (core.device_memory_stat_current_value, core.device_memory_stat_peak_value):
        with pytest.raises(ValueError, match="Allocated"):
            ask("Free", 0)
    weight = paddle.base.layer_helper_base.LayerHelperBase("mine_0", "mine").create_parameter(None, [2])
    weight.set_tensor(paddle.ones([2]))
    assert weight.tolist() == [1, 1]


def test_a_cleanup_is_registered_once():
    source = (
        "from paddle.base.multiprocess_utils import CleanupFuncRegistrar as C; C.register(print); C.register(print)"
    )
    assert subprocess.check_output([sys.executable, "-c", source], text=True) == "\n"
