#!/usr/bin/env bash
# Runs Windows's own Python and wheels under Wine, on this checkout. The first call installs them.
#
#     [WINE_PACKAGES='numpy==1.26.4'] scripts/wine.sh -m pytest -q tests/loader
#
# It needs x86-64 Linux, micromamba, GNU ld, and Wine, which root gets from apt. All else goes to WINE_HOME.
# Packages have the lock file's versions, unless WINE_PACKAGES asks for others.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
home=${WINE_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/oarlock-wine}
export WINEPREFIX=$home/prefix WINEDEBUG=-all
# No Mono, browser or debugger's dialogue; and Microsoft's C library, since NumPy crashes on Wine's.
export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;ucrtbase=n,b"
# A folder from Linux would be taken for one on the current drive, and starting without bytecode is slow.
unset PYTHONPYCACHEPREFIX PYTHONDONTWRITEBYTECODE
tools=(mypy onnxruntime pip psutil pytest pytest-xdist scikit-learn setuptools)
site=$home/packages-$(cat "$checkout/requirements.lock" - <<<"${WINE_PACKAGES:-} ${tools[*]}" | cksum | cut -d' ' -f1)

if ! command -v wine >/dev/null; then
    apt-get update -qq && apt-get install -y -qq --no-install-recommends wine64 wine
fi >&2
if [ ! -f "$home/.done" ]; then
    micromamba create --quiet --yes --prefix "$home/python" --platform win-64 --channel conda-forge python=3.11
    wine winecfg -v win10
    touch "$home/.done"
fi >&2
# Rust programs such as safetensors take random bytes from a library that Wine 8 lacks. This one forwards the call.
random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -f "$random" ]; then
    echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' >"$home/random.def"
    ld -m i386pep --shared --entry 0 -o "$random" "$home/random.def"
fi >&2
if [ ! -f "$site/.done" ]; then
    [ -x "$home/uv/bin/uv" ] || python3 -m pip install --quiet --target "$home/uv" uv
    versions=(--constraint "$checkout/requirements.lock")
    [ -z "${WINE_PACKAGES:-}" ] || read -ra versions <<<"$WINE_PACKAGES"
    "$home/uv/bin/uv" pip install --quiet --target "$site/Python311/site-packages" --only-binary :all: \
        --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
        --requirements "$checkout/pyproject.toml" --extra onnx "${versions[@]}" "${tools[@]}"
    touch "$site/.done"
fi >&2

on_drive() { echo "Z:${1//\//\\}"; }
WINEPATH=$(on_drive "$home/python/Library/bin") PYTHONPATH=$(on_drive "$checkout/src") PYTHONUSERBASE=$(on_drive "$site") \
    LC_ALL=C.UTF-8 wine "$home/python/python.exe" "$@" </dev/null 2>&1 | cat # Wine needs a pipe here
