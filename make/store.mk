# The store's tests on DynamoDB, and its benchmark. `make test` runs the same tests on SQLite.

MOTO := $(TOOLS)/moto

# The feature changes crates under wasmtime, so nothing of the release build can be used again, and an
# unoptimised build is the quickest. With clippy as the compiler, that one build also lints.
DYNAMODB_TEST := RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings \
	cargo test --locked --features dynamodb --test it \
	--config profile.dev.debug=false --config 'profile.dev.package."*".debug-assertions=false'

.PHONY: test-dynamodb bench-store
EXTRA_TESTS += test-dynamodb

test-dynamodb: wasm-target $(MOTO)/installed
	$(MOTO)/bin/python tests/it/store/with_moto.py env $(DYNAMODB_TEST) on_dynamodb

bench-store: build
	python3 bench/store.py

$(MOTO)/installed: tests/it/store/requirements.txt
	python3 -m venv $(MOTO)
	$(MOTO)/bin/python -m pip install --quiet --no-compile --requirement $<
	touch $@
