ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
SHARED ?= ../shared
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint wheels benchmark pin freeze

demo: .venv/installed
	@$(BIN)/salticid demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheels: .venv/installed-dev
	UV=$(BIN)/uv .ci/wheels
	UV=$(BIN)/uv .ci/wheels --constraint constraints.txt

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/performance.py $(SHARED)

pin: .venv/installed-dev
	PYTHONPATH=tests $(BIN)/python -m release.pin

freeze: .venv/installed-dev
	PYTHONPATH=tests $(BIN)/python -m release.freeze

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) ".[dev]"
	@touch $@ .venv/installed
