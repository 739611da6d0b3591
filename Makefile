PYTHON ?= python3
BIN := .venv/bin
# Name an interpreter that has the packages of the cuda extra, and nothing is installed.
CUDA_PYTHON ?= .venv-cuda/bin/python

.PHONY: demo test bench test-avx512 test-oldest test-windows test-cuda bench-cuda lint lock

# Byte-compiling matters where PYTHONDONTWRITEBYTECODE is set: without it each import compiles the source again.
.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@

demo: .venv/installed
	$(BIN)/python examples/train_digits.py

test: .venv/installed
	$(BIN)/pytest -q --numprocesses auto

# On a processor with AVX2 alone. For example: STAND_IN_ISA=avx512 make test-avx512 TESTS=tests/cpu
test-avx512: .venv/installed
	$(BIN)/pytest -q --numprocesses auto -p avx512_stand_in $(TESTS)

# The oldest version that pyproject.toml allows of each dependency, and the newest test tools that go with them.
.venv-oldest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-oldest
	.venv-oldest/bin/pip install --quiet uv
	.venv-oldest/bin/uv pip compile --quiet pyproject.toml --extra distributed --extra onnx --python .venv-oldest \
		--resolution lowest-direct --only-binary :all: --output-file .venv-oldest/oldest.lock
	.venv-oldest/bin/uv pip install --quiet --python .venv-oldest --constraint .venv-oldest/oldest.lock --editable '.[dev]'
	touch $@

test-oldest: .venv-oldest/installed
	.venv-oldest/bin/pytest -q --numprocesses auto $(TESTS)

# Under Wine. For example: make test-windows TESTS=tests/loader
test-windows:
	scripts/wine.sh -m pytest -q -rs --numprocesses auto $(TESTS)

# For example: make bench BENCH='--peer ~/torch/bin/python train:resnet'
bench: .venv/installed
	$(BIN)/python benchmarks/run.py $(BENCH)

.venv-cuda/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv-cuda
	.venv-cuda/bin/pip install --quiet --constraint requirements.lock --editable '.[cuda]' pytest pytest-xdist
	touch $@

CUDA_SETUP := $(if $(filter .venv-cuda/%,$(CUDA_PYTHON)),.venv-cuda/installed)
WITH_CUDA := PYTHONPATH=$(CURDIR)/src$${PYTHONPATH:+:$$PYTHONPATH} $(CUDA_PYTHON)

test-cuda: $(CUDA_SETUP)
	$(WITH_CUDA) scripts/check_cuda.py

bench-cuda: $(CUDA_SETUP)
	$(WITH_CUDA) benchmarks/run.py --gpu $(BENCH) train:resnet50 train:bert

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock
