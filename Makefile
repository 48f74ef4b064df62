# Needs Rust and Python 3.11 or later. Everything else is installed into .venv on first use.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PYTEST_FLAGS ?= --numprocesses 2 --dist worksteal
# Cargo cannot reach make's job server, and would warn of it.
CARGO := MAKEFLAGS= MFLAGS= cargo
MATURIN := env -u CONDA_PREFIX MAKEFLAGS= MFLAGS= VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin
UV := $(BIN)/uv --quiet
INSTALL_WHEEL := $(UV) pip install --python $(BIN)/python --no-deps --reinstall dist/*.whl
export PYO3_PYTHON := $(BIN)/python
# Or each process of the tests would compile pandas and the like again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test checks rust-tests test-release test-oldest-rust test-oldest test-newest test-free-threaded lint bench against docs dist build format

demo: build
	@$(BIN)/python examples/demo.py

# Two jobs at a time, since the linters and the docs each keep only one core busy.
test:
	$(MAKE) -j2 checks
	$(INSTALL_WHEEL)
	$(BIN)/pytest $(PYTEST_FLAGS)

checks: dist rust-tests lint docs

rust-tests:
	$(CARGO) test --locked --package twentyone-core

test-release: dist $(VENV)/.checks
	$(CARGO) package --locked --allow-dirty --package twentyone-core
	$(INSTALL_WHEEL)
	$(BIN)/pytest -m release tests/packaging
	$(MAKE) -o dist test-oldest-rust test-oldest test-newest test-free-threaded

test-oldest-rust: $(VENV)/.build
	MAKEFLAGS= MFLAGS= scripts/oldest_cargo.sh check --locked --all-targets --target-dir target/oldest

# The wheel beside the lower bound of everything that pyproject.toml declares.
test-oldest: dist
	$(UV) venv --clear --python $(BIN)/python .venv-oldest
	$(UV) pip install --python .venv-oldest --resolution lowest-direct \
		--requirements pyproject.toml --all-extras --group test
	$(call suite,.venv-oldest,dist)

test-newest: dist
	$(UV) venv --clear --python "$$(scripts/newest_python.sh)" .venv-newest
	$(UV) pip install --python .venv-newest --group test
	$(call suite,.venv-newest,dist)

# Free-threaded Python has no stable ABI, so it needs a wheel of its own. Polars has none.
test-free-threaded: $(VENV)/.build
	$(UV) venv --clear --python "$$(scripts/newest_python.sh t)" .venv-free
	$(UV) pip install --python .venv-free --group free-threaded
	$(MATURIN) build --release --interpreter .venv-free/bin/python --out .venv-free/dist
	$(call suite,.venv-free,.venv-free/dist,--ignore-glob "*/_polars.py")

define suite
	$(UV) pip install --python $(1) --no-deps $(2)/*.whl
	$(1)/bin/python -VV
	$(1)/bin/pytest $(PYTEST_FLAGS) --ignore tests/packaging $(3)
endef

lint: $(VENV)/.checks
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

bench: build $(VENV)/.bench
	$(BIN)/python benchmarks/run.py $(ONLY)

against: build $(VENV)/.bench
	$(BIN)/python benchmarks/against.py $(or $(REVISION),HEAD) $(ONLY)

docs: $(VENV)/.checks
	RUSTDOCFLAGS="-D warnings" $(CARGO) doc --locked --no-deps --workspace
	$(BIN)/mkdocs build --strict

# The wheel is built in place, from what `make build` compiled. `make test-release` installs the sdist.
dist: $(VENV)/.build
	rm -rf dist
	$(MATURIN) sdist --out dist
	$(MATURIN) build --release --interpreter $(BIN)/python --out dist

build: $(VENV)/.build
	$(MATURIN) develop --release

format: $(VENV)/.checks
	$(CARGO) fmt
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "uv>=0.9"

$(VENV)/.checks $(VENV)/.bench: | $(VENV)/.build

# One stamp for each dependency group of pyproject.toml.
$(VENV)/.%: pyproject.toml | $(BIN)/uv
	$(UV) pip install --python $(BIN)/python --group $*
	@touch $@
