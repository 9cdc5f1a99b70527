# Everything is built in the release profile, so that wasmtime is compiled once.

WASM := wasm32-wasip2
SUBWATCH := target/release/subwatch

# Tools that only tests and benchmarks need. They are slow to install, so they outlive a checkout.
TOOLS ?= $(HOME)/.cache/subwatch-dev
PYTHON := $(TOOLS)/python/bin/python

.PHONY: build demo test lint lint-rust lint-width lint-python lint-js lint-workflow wasm-target

build: wasm-target
	cargo build --release --locked
	$(SUBWATCH) component target/subwatch.wasm

demo: build
	cargo run --quiet --release --locked --example replay -- fixtures/projects target/demo
	$(SUBWATCH) status a5d0c0de5d0c0de01 -n 2 --root target/demo
	$(SUBWATCH) tools a5d0c0de5d0c0de01 -n 2 --root target/demo
	$(SUBWATCH) agents 5d0c0de5 --root target/demo

# `UPDATE=1 make test` writes the snapshots and docs/tools.md anew, and adds to the promises.
test: export INSTA_UPDATE = $(if $(UPDATE),always,no)
test: wasm-target
	cargo test --release --locked --package subwatch-guest
	cargo test --release --locked

lint: lint-rust lint-width lint-python lint-js lint-workflow

lint-rust: wasm-target
	cargo fmt --all --check
	cargo clippy --release --locked --all-targets -- -D warnings
	cargo clippy --release --locked --lib --no-default-features -- -D warnings
	cargo clippy --release --locked --all-targets --package subwatch-guest -- -D warnings
	RUSTFLAGS=-Ctarget-feature=+simd128 cargo clippy --locked --profile guest --target $(WASM) \
		--package subwatch-guest --package subwatch-rogue -- -D warnings

# rustfmt leaves comments and strings as long as they are. The locale makes grep count characters.
lint-width:
	@if LC_ALL=C.UTF-8 grep --line-number --extended-regexp '^.{101}' $$(git ls-files '*.rs'); then \
		echo "These lines are over 100 columns." >&2; exit 1; \
	fi

PYTHON_FILES = $(shell git ls-files '*.py')

lint-python: $(TOOLS)/python/installed
	$(PYTHON) -m ruff check $(PYTHON_FILES)
	$(PYTHON) -m ruff format --check $(PYTHON_FILES)
	$(PYTHON) -m mypy --strict --cache-dir target/mypy $(filter-out tests/%,$(PYTHON_FILES))

JS_TOOLS := tests/browser/node_modules/.bin

lint-js: tests/browser/node_modules/.package-lock.json examples/embed/node_modules/.package-lock.json
	$(JS_TOOLS)/biome ci --error-on-warnings $(shell git ls-files '*.js' '*.ts' '*.css')
	$(JS_TOOLS)/tsc --project tests/browser
	$(JS_TOOLS)/tsc --project examples/embed
	$(JS_TOOLS)/tsc --project packaging/npm

# actionlint hands the workflow's scripts to ShellCheck.
lint-workflow: $(TOOLS)/actionlint/bin/actionlint
	PATH="$(<D):$$PATH" actionlint
	$(<D)/shellcheck .ci/run $(shell git ls-files '*.sh')

$(TOOLS)/actionlint/bin/actionlint:
	@command -v micromamba >/dev/null || { echo "actionlint is fetched with micromamba, which is missing." >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(TOOLS)/actionlint --channel conda-forge actionlint=1.7.12 shellcheck

wasm-target:
	@test -d "$$(rustc --print target-libdir --target $(WASM))" || rustup target add $(WASM)

$(TOOLS)/python/installed: tests/requirements.txt
	python3 -m venv $(TOOLS)/python
	$(PYTHON) -m pip install --quiet --requirement $<
	touch $@

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --ignore-scripts --loglevel=error

# Each adds its own targets, and names in EXTRA_TESTS those that CI runs.
include make/*.mk

.PHONY: test-extra
test-extra: $(EXTRA_TESTS)
