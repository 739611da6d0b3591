#!/usr/bin/env bash
# Installs the committed tree as a new user would, from a wheel and from a git URL, and runs it outside the checkout,
# beside numba and frozen by PyInstaller.
#
#     [PYTHON=python3.14] scripts/check_install.sh [IMAGE --recognizer FOLDER --alphabet FILE]
#
# Any arguments go to examples/read_text.py. Run it as a user other than root, to whom no folder is read-only.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -m 555 "$scratch/home"

at_home() { env -u XDG_CACHE_HOME -u OARLOCK_CACHE_DIR -u PYTHONPATH HOME="$scratch/home" "$@"; }

git clone --quiet "$checkout" "$scratch/clone"
"${PYTHON:-python3}" -m venv "$scratch/env"
bin=$scratch/env/bin

"$bin/pip" wheel --quiet --no-deps --wheel-dir "$scratch" "$scratch/clone"
"$bin/pip" install --quiet "$scratch"/oarlock-*-py3-none-any.whl
echo "The environment takes $(du -sm "$scratch/env" | cut -f1) MB"
at_home "$bin/oarlock" doctor
if (($#)); then
    at_home "$bin/python" "$scratch/clone/examples/read_text.py" "$@"
fi

"$bin/pip" uninstall --quiet --yes oarlock
"$bin/pip" install --quiet "git+file://$scratch/clone" scikit-learn numba librosa
at_home "$bin/python" "$scratch/clone/examples/train_digits.py" --epochs 3

"$bin/pip" install --quiet pyinstaller
cd "$scratch"
"$bin/pyinstaller" --log-level WARN clone/examples/train_digits.py
at_home dist/train_digits/train_digits --epochs 3 --workers 2
