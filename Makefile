PYTHON ?= python3
SHARED ?= ../shared
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint benchmark pin freeze

demo: .venv/installed
	@$(BIN)/salticid demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/performance.py $(SHARED)

pin: .venv/installed-dev
	PYTHONPATH=tests $(BIN)/python -m release.pin

freeze: .venv/installed-dev
	PYTHONPATH=tests $(BIN)/python -m release.freeze

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev]"
	@touch $@ .venv/installed
