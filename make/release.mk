# The files of a release, and the tests of installing them. docs/releasing.md has the steps.

VERSION = $(shell cargo pkgid | sed 's/.*[#@]//')
HOST_TARGET = $(shell rustc --print host-tuple)

# Rust targets, of those in packaging/platforms.py. Without any, all are built.
TARGETS ?=

PACKAGING := $(TOOLS)/packaging
WITH_PACKAGING := PATH="$(PACKAGING)/bin:$$PATH"

.PHONY: version dist package test-install test-packages test-source-installs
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

test-packages:
	$(MAKE) dist TARGETS=$(HOST_TARGET)
	$(WITH_PACKAGING) python tests/install/from_packages.py target/dist $(HOST_TARGET)

test-source-installs: package
	python3 tests/install/from_source.py target/package/subwatch-$(VERSION).crate

$(PACKAGING)/installed: packaging/requirements.txt
	python3 -m venv $(PACKAGING)
	$(PACKAGING)/bin/python -m pip install --quiet --requirement $<
	touch $@
