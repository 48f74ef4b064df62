# Needs Rust and Python 3.11 or later. Everything else is installed into .venv on first use.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint bench build format

demo: build
	@$(BIN)/python examples/demo.py

test: build lint $(VENV)/.test
	cargo test --locked --package twentyone-core
	$(BIN)/pytest

lint: $(VENV)/.lint $(VENV)/.test
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

bench: build $(VENV)/.bench
	$(BIN)/python benchmarks/run.py $(ONLY)

build: $(VENV)/.build
	env -u CONDA_PREFIX VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin develop --release

format: $(VENV)/.lint
	cargo fmt
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"

# One stamp for each dependency group of pyproject.toml.
$(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --group $*
	@touch $@
