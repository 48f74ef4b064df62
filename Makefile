# Needs Rust and Python 3.11 or later. Everything else is installed into .venv on first use.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PYTEST_FLAGS ?= --numprocesses 2 --dist loadfile --no-loadscope-reorder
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
	cargo test --locked --package twentyone-core
	cargo package --locked --allow-dirty --package twentyone-core

# The Python tests again, on the oldest NumPy that pyproject.toml allows.
test-oldest:
	$(MAKE) VENV=.venv-oldest .venv-oldest/.oldest
	$(MAKE) VENV=.venv-oldest build
	.venv-oldest/bin/pytest $(PYTEST_FLAGS) --ignore tests/packaging

lint: $(VENV)/.checks
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

bench: build $(VENV)/.bench
	$(BIN)/python benchmarks/run.py $(ONLY)

docs: $(VENV)/.checks
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --package twentyone-core
	$(BIN)/mkdocs build --strict

dist: build
	rm -rf dist
	$(BIN)/maturin sdist --out dist
	$(BIN)/maturin build --release --out dist

build: $(VENV)/.build
	env -u CONDA_PREFIX VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin develop --release

format: $(VENV)/.checks
	cargo fmt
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
