# subwatch under programs that others wrote.

WASMTIME := $(TOOLS)/wasmtime-48/bin/wasmtime

EMBED := examples/embed

.PHONY: test-python-client test-wasmtime test-embedding
EXTRA_TESTS += test-python-client test-wasmtime test-embedding

test-python-client: build $(TOOLS)/python/installed
	$(PYTHON) tests/clients/python_stdio.py

test-wasmtime: build $(WASMTIME) $(TOOLS)/python/installed
	$(PYTHON) tests/clients/wasmtime_command.py $(WASMTIME)

test-embedding: build $(EMBED)/node_modules/.package-lock.json $(TOOLS)/python/installed
	cargo build --release --locked --example agents
	$(PYTHON) tests/clients/embedded.py

$(WASMTIME):
	CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install wasmtime-cli --version '^48' --locked --root $(TOOLS)/wasmtime-48 \
		--no-default-features --features run,component-model,cranelift,wat,parallel-compilation
