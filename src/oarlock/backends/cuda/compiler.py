"""Compiles CUDA C with NVRTC, which needs no GPU, and keeps the results on disk."""

from __future__ import annotations

from cupy.cuda import nvrtc

from oarlock.compiler import cache


def compiled(source: str, architecture: int) -> bytes:
    """What the driver can load: machine code for `architecture` (80 for sm_80), or PTX if NVRTC is older than it."""
    supported = nvrtc.getSupportedArchs()
    is_known = architecture in supported
    nearest = max([each for each in supported if each <= architecture], default=architecture)
    target = f"sm_{architecture}" if is_known else f"compute_{nearest}"
    key = f"nvrtc {nvrtc.getVersion()} {target}\n{source}"
    if (image := cache.read(key)) is not None:
        return image.tobytes()
    program = nvrtc.createProgram(source, "oarlock.cu", [], [])
    try:
        nvrtc.compileProgram(program, [f"--gpu-architecture={target}"])
        image = nvrtc.getCUBIN(program) if is_known else nvrtc.getPTX(program)
    except nvrtc.NVRTCError as error:
        raise RuntimeError(f"NVRTC can't compile a kernel for {target}: {nvrtc.getProgramLog(program)}") from error
    finally:
        nvrtc.destroyProgram(program)
    cache.write(key, image)
    return image  # type: ignore[no-any-return]
