# The files of a release, and the tests of installing them. docs/releasing.md has the steps.

VERSION = $(shell cargo pkgid | sed 's/.*[#@]//')
HOST_TARGET = $(shell rustc --print host-tuple)

# Rust targets, of those in packaging/platforms.py. Without any, all are built.
TARGETS ?=

PACKAGING := $(TOOLS)/packaging
WITH_PACKAGING := PATH="$(PACKAGING)/bin:$$PATH"

.PHONY: version dist package test-install test-packages test-source-installs test-emulated emulators
EXTRA_TESTS += test-install

version:
	@echo $(VERSION)

dist: build $(PACKAGING)/installed
	$(WITH_PACKAGING) python packaging/dist.py $(TARGETS)

# The crate holds the built component, which git does not. `make test-install` is what verifies it.
package: build
	cp target/subwatch.wasm host/subwatch.wasm
	cargo package --locked --allow-dirty --no-verify; status=$$?; rm host/subwatch.wasm; exit $$status
	@echo target/package/subwatch-$(VERSION).crate

test-install: test-packages test-source-installs

# These packages hold the binary of `make build`, which spares CI a second build of wasmtime.
test-packages: build $(PACKAGING)/installed
	$(WITH_PACKAGING) python packaging/dist.py --trial $(HOST_TARGET)
	$(WITH_PACKAGING) python tests/install/from_packages.py target/dist-trial $(HOST_TARGET)

test-source-installs: package
	python3 tests/install/from_source.py target/package/subwatch-$(VERSION).crate

# CI leaves this out, since it builds wasmtime three more times.
test-emulated: emulators target/bcryptprimitives.dll
	$(MAKE) dist TARGETS='x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu x86_64-pc-windows-gnu'
	$(WITH_PACKAGING) python tests/install/from_packages.py target/dist x86_64-unknown-linux-gnu
	python3 tests/install/emulated.py target/dist target/bcryptprimitives.dll

emulators:
	@command -v qemu-aarch64-static >/dev/null && command -v wine >/dev/null && test -d /usr/aarch64-linux-gnu \
		|| { apt-get update -qq && apt-get install -qq --yes --no-install-recommends qemu-user-static libc6-arm64-cross wine wine64; } \
		|| { echo "This needs qemu-aarch64-static, glibc for Arm in /usr/aarch64-linux-gnu, and Wine." >&2; exit 1; }

target/bcryptprimitives.dll: tests/install/bcryptprimitives.c $(PACKAGING)/installed
	mkdir -p $(@D)
	$(PACKAGING)/bin/python -m ziglang cc -target x86_64-windows-gnu -shared -ladvapi32 -o $@ $<

$(PACKAGING)/installed: packaging/requirements.txt
	python3 -m venv $(PACKAGING)
	$(PACKAGING)/bin/python -m pip install --quiet --requirement $<
	touch $@
