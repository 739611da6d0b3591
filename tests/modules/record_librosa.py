"""Run with librosa 0.11 to write `librosa.npz` again."""

import pathlib

import librosa
import numpy as np

SIGNAL = np.random.RandomState(0).uniform(-1, 1, (2, 400))
FRAMES = {"n_fft": 64, "hop_length": 40, "win_length": 48, "pad_mode": "reflect"}
HERTZ = np.array([0.0, 440, 1000, 7000])

mel = librosa.feature.melspectrogram(y=SIGNAL, sr=8000, n_mels=8, fmin=50, **FRAMES)
np.savez_compressed(
    pathlib.Path(__file__).with_suffix(".npz").with_stem("librosa"),
    signal=SIGNAL,
    spectrogram=np.abs(librosa.stft(SIGNAL, **FRAMES)),
    mel=mel,
    decibels=librosa.power_to_db(mel, ref=2.0, top_db=10.0),
    mfcc=librosa.feature.mfcc(S=librosa.power_to_db(mel, top_db=None), n_mfcc=5),
    mels=[librosa.hz_to_mel(HERTZ, htk=htk) for htk in (False, True)],
    points=[librosa.mel_frequencies(7, fmin=20, fmax=5000, htk=htk) for htk in (False, True)],
    bins=librosa.fft_frequencies(sr=8000, n_fft=9),
    filters=[librosa.filters.mel(sr=8000, n_fft=63, n_mels=5, fmax=3000, norm=norm) for norm in ("slaney", None, 1)],
)
