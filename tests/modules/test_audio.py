"""Features against librosa, windows against SciPy, and sound files as recorders write them."""

import io
import pathlib
import struct
import wave

import numpy as np
import pytest
import soundfile
from scipy import signal

import paddle
from paddle import audio
from paddle.audio import features, functional

with np.load(pathlib.Path(__file__).with_name("librosa.npz")) as file:
    LIBROSA = dict(file)
SAMPLES = np.array([[0.5, -1, 0.25], [0, 0.75, -0.125]], np.float32)


def close(found, name, tolerance=1e-6):
    np.testing.assert_allclose(np.array(found), LIBROSA[name], rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("float64", 1e-6)])
def test_features_agree_with_librosa(dtype, tolerance):
    x = paddle.to_tensor(LIBROSA["signal"], dtype)
    frames = {"n_fft": 64, "hop_length": 40, "win_length": 48, "dtype": dtype}
    mels = {"sr": 8000, "n_mels": 8, **frames}
    close(features.Spectrogram(**frames)(x), "spectrogram", tolerance)
    close(features.MelSpectrogram(**mels)(x), "mel", tolerance)
    close(features.LogMelSpectrogram(ref_value=2.0, top_db=10.0, **mels)(x), "decibels", tolerance)
    close(features.MFCC(n_mfcc=5, **mels)(x), "mfcc", tolerance)


def test_scales_and_filters_agree_with_librosa():
    hertz = paddle.to_tensor([0.0, 440, 1000, 7000], "float64")
    close([functional.hz_to_mel(hertz, htk) for htk in (False, True)], "mels")
    close([[functional.hz_to_mel(each, htk) for each in hertz.tolist()] for htk in (False, True)], "mels")
    for htk, mels in enumerate(LIBROSA["mels"]):
        np.testing.assert_allclose(functional.mel_to_hz(paddle.to_tensor(mels), htk), hertz)
    close([functional.mel_frequencies(7, 20, 5000, htk) for htk in (False, True)], "points")
    close(functional.fft_frequencies(8000, 9), "bins")
    close([functional.compute_fbank_matrix(8000, 63, 5, 0, 3000, norm=norm) for norm in ("slaney", None, 1)], "filters")


WINDOWS = ["bartlett", "blackman", "bohman", "cosine", "hamming", "hann", "nuttall", "taylor", "triang", "tukey"]
WINDOWS += [("exponential", None, 2.0), ("gaussian", 2.0), ("general_cosine", [1, 0.5, 0.2]), ("kaiser", 9.0)]
WINDOWS += [
    ("general_gaussian", 1.5, 3.0),
    ("general_hamming", 0.7),
    ("taylor", 6, 50, False),
    ("tukey", 0),
    ("tukey", 2),
]


@pytest.mark.parametrize("window", WINDOWS, ids=str)
def test_windows_agree_with_scipy(window):
    for length in (1, 2, 9, 16):
        for periodic in (False, True):
            expected = signal.get_window(window, length, periodic)
            np.testing.assert_allclose(functional.get_window(window, length, periodic), expected, atol=1e-12)


@pytest.mark.parametrize("power", [1.0, 2.0])
def test_silence_has_a_finite_gradient(power):
    x = paddle.zeros([1, 100]).requires_grad_()
    features.MFCC(8000, 3, 32, n_mels=4, power=power)(x).sum().backward()
    assert x.grad.isfinite().all()


def test_features_export_for_any_length(tmp_path):
    layer, x = features.MFCC(8000, 3, 32, n_mels=4), paddle.to_tensor(LIBROSA["signal"], "float32")
    paddle.jit.save(layer, str(tmp_path / "m"), [paddle.static.InputSpec([None, None])])
    np.testing.assert_allclose(paddle.jit.load(str(tmp_path / "m"))(x), layer(x), atol=1e-3)


def chunk(name, content, size=None):
    return name + struct.pack("<I", len(content) if size is None else size) + content + b"\0" * (len(content) % 2)


def recording(bits, is_float=False, extensible=False, size=None):
    frames = np.ascontiguousarray(SAMPLES.T)
    if is_float:
        data = frames.astype(f"<f{bits // 8}").tobytes()
    else:
        data = b"".join(int(x * 2 ** (bits - 1)).to_bytes(bits // 8, "little", signed=True) for x in frames.flat)
    tag = 3 if is_float else 1
    layout = struct.pack("<HHIIHH", 0xFFFE if extensible else tag, 2, 8000, 2000 * bits, bits // 4, bits)
    if extensible:
        layout += struct.pack("<HHIH", 22, bits, 3, tag) + bytes.fromhex("000000001000800000aa00389b71")
    body = (
        b"WAVE" + chunk(b"JUNK", b"odd") + chunk(b"fmt ", layout) + chunk(b"iXML", b"<a/>") + chunk(b"data", data, size)
    )
    return chunk(b"RIFF", body + (chunk(b"LIST", b"INFO") if size is None else b""), size)


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize(("bits", "is_float"), [(16, False), (24, False), (32, False), (32, True), (64, True)])
def test_recorders_files(tmp_path, bits, is_float, extensible):
    (path := tmp_path / "声音 é.wav").write_bytes(recording(bits, is_float, extensible))
    x, rate = audio.load(path)
    assert (x.tolist(), x.dtype, rate) == (SAMPLES.tolist(), paddle.float32, 8000)
    assert list(vars(audio.info(str(path))).values()) == [8000, 3, 2, bits, "PCM_F" if is_float else "PCM_S"]
    part, _ = audio.load(path, 1, 5, normalize=False, channels_first=False)
    assert part.tolist() == (SAMPLES.T[1:] * (1 if is_float else 2.0 ** (bits - 1))).tolist()
    assert audio.load(path, 9)[0].shape == [2, 0]


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_recorder_that_never_knew_the_size(size):
    assert audio.load(io.BytesIO(recording(16, size=size)))[0].tolist() == SAMPLES.tolist()


def test_a_file_cut_anywhere_raises():
    content = recording(24, extensible=True)[:-12]
    for size in range(len(content)):
        for read in (audio.load, audio.info):
            with pytest.raises(ValueError, match="cut short"):
                read(io.BytesIO(content[:size]))


@pytest.mark.parametrize("suffix", ["flac", "ogg", "aiff", "rf64", "w64", "au"])
def test_a_cut_file_of_another_format_raises(tmp_path, suffix):
    soundfile.write(path := tmp_path / f"a.{suffix}", np.tile(LIBROSA["signal"], 60).T, 8000)
    assert audio.load(path)[0].shape == [2, 24000]
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(ValueError, match=f"a.{suffix} is cut short"):
        audio.load(path)


@pytest.mark.parametrize(
    ("name", "encoding", "bits"),
    [("a.wav", None, 8), ("a.wav", None, 24), ("a.wav", "PCM_F", 32), ("a.wav", "ULAW", 8), ("a.flac", None, 16)],
)
def test_saved_files_load(tmp_path, name, encoding, bits):
    audio.save(tmp_path / name, paddle.to_tensor(SAMPLES.T), 44100, False, encoding, bits)
    x, rate = audio.load(tmp_path / name)
    np.testing.assert_allclose(x, SAMPLES, atol=0.03 * (encoding == "ULAW"))
    assert (rate, audio.info(tmp_path / name).bits_per_sample) == (44100, bits)


def test_saving_clips_and_a_refusal_keeps_the_old_file(tmp_path):
    audio.save(path := str(tmp_path / "a.wav"), paddle.to_tensor([[1.0, -3.0, 1.5e-4]]), 8000)
    with pytest.raises(ValueError, match="NaN"):
        audio.save(path, paddle.full([1, 2], np.nan), 8000)
    with pytest.raises(ValueError, match="5000 channels"):
        audio.save(path, paddle.zeros([5000, 1]), 8000)
    with wave.open(path) as file:
        assert struct.unpack("<3h", file.readframes(9)) == (32767, -32768, 4)


def test_the_one_backend():
    audio.backends.set_backend(*audio.backends.list_available_backends())
    assert audio.backends.get_current_backend() == "wave_backend"
    with pytest.raises(NotImplementedError, match="sox"):
        audio.backends.set_backend("sox")


def test_datasets_in_their_published_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(audio.datasets, "DATA_HOME", str(tmp_path))
    monkeypatch.setattr(paddle.utils.download, "get_path_from_url", None)
    ESC50, TESS, x = audio.datasets.ESC50, audio.datasets.TESS, paddle.to_tensor(LIBROSA["signal"][:1])
    for name in ("a", "b", "c"):
        audio.save(tmp_path / ESC50.audio_path / f"{name}.wav", x, 8000)
    for emotion in ("angry", "fear", "sad"):
        audio.save(tmp_path / TESS.audio_path / "OAF" / f"OAF_back_{emotion}.wav", x, 8000)
    (tmp_path / ESC50.meta).parent.mkdir()
    (tmp_path / ESC50.meta).write_bytes(b"filename,fold,target\r\na.wav,1,49\r\nb.wav,2,0\r\nc.wav,1,3\r\n")
    assert [(wave.shape, ESC50.label_list[label]) for wave, label in ESC50("dev")] == [
        ([400], "Hand saw"),
        ([400], "Cow"),
    ]
    assert [(x.shape, label) for x, label in ESC50(feat_type="spectrogram", n_fft=32)] == [([17, 1], 0)]
    assert [(x.shape, label) for x, label in TESS("train", 2, 2, "mfcc", n_mfcc=4)] == [([4, 4], 0), ([4, 4], 6)]
