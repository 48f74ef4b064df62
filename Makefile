# Needs Rust and Python 3.11 or later. Everything else is installed into .venv on first use.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PYTEST_FLAGS ?= --numprocesses 2 --dist loadfile --no-loadscope-reorder
# Cargo cannot reach make's job server, and would warn of it.
CARGO := MAKEFLAGS= MFLAGS= cargo
MATURIN := env -u CONDA_PREFIX MAKEFLAGS= MFLAGS= VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test test-oldest checks rust-tests lint bench docs dist build format

demo: build
	@$(BIN)/python examples/demo.py

# Two jobs at a time, since an optimised build keeps only one core busy.
test:
	$(MAKE) -j2 checks
	$(BIN)/pytest $(PYTEST_FLAGS)

checks: build lint dist docs rust-tests

rust-tests:
	$(CARGO) test --locked --package twentyone-core
	$(CARGO) package --locked --allow-dirty --package twentyone-core

# The Python tests again, on the oldest NumPy that pyproject.toml allows.
test-oldest:
	$(MAKE) VENV=.venv-oldest .venv-oldest/.oldest
	$(MAKE) VENV=.venv-oldest build
	.venv-oldest/bin/pytest $(PYTEST_FLAGS) --ignore tests/packaging

lint: $(VENV)/.checks
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

bench: build $(VENV)/.bench
	$(BIN)/python benchmarks/run.py $(ONLY)

docs: $(VENV)/.checks
	RUSTDOCFLAGS="-D warnings" $(CARGO) doc --locked --no-deps --package twentyone-core
	$(BIN)/mkdocs build --strict

dist: build
	rm -rf dist
	$(MATURIN) sdist --out dist
	$(MATURIN) build --release --out dist

build: $(VENV)/.build
	$(MATURIN) develop --release

format: $(VENV)/.checks
	$(CARGO) fmt
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"

$(VENV)/.checks $(VENV)/.bench: | $(VENV)/.build

# One stamp for each dependency group of pyproject.toml.
$(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --group $*
	@touch $@
