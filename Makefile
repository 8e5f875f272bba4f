PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install
EXTRAS ?= dev

.PHONY: api demo pins test lint test-lowest

demo: $(VENV)/.base
	$(BIN)/hetnet demo

# The tests run side by side, so each keeps to one thread.
test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(TESTS)

api: $(VENV)/.dev
	$(BIN)/python docs/make_api.py

pins: api
	OMP_NUM_THREADS=1 $(BIN)/python tests/release/pin_release.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests again, on the oldest releases that pyproject.toml allows; the test tools are new.
test-lowest: $(VENV)/.dev
	$(BIN)/uv venv --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --python build/lowest --editable '.[dev]'
	$(BIN)/uv pip install --python build/lowest --upgrade --resolution lowest-direct \
		--editable '.[embeddings,pos,spark]'
	OMP_NUM_THREADS=1 build/lowest/bin/pytest -n auto --maxprocesses 4 --dist loadfile $(TESTS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --editable '.[$(EXTRAS)]'
	touch $@ $(VENV)/.base
