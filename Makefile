PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench lint lock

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

# For example: make bench BENCH='--peer ~/torch/bin/python train:resnet'
bench: .venv/installed
	$(BIN)/python benchmarks/run.py $(BENCH)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock
