# The three ways to get subwatch without a checkout.

VERSION = $(shell cargo pkgid | sed 's/.*[#@]//')
ARCHIVE = subwatch-$(VERSION)-$(shell rustc --print host-tuple)

.PHONY: dist package test-install
EXTRA_TESTS += test-install

dist: build
	rm -rf target/dist
	mkdir -p target/dist/$(ARCHIVE)/completions
	cp -R $(SUBWATCH) target/subwatch.wasm wit docs README.md LICENSE target/dist/$(ARCHIVE)
	$(SUBWATCH) completions bash > target/dist/$(ARCHIVE)/completions/subwatch.bash
	$(SUBWATCH) completions zsh > target/dist/$(ARCHIVE)/completions/_subwatch
	$(SUBWATCH) completions fish > target/dist/$(ARCHIVE)/completions/subwatch.fish
	$(SUBWATCH) completions powershell > target/dist/$(ARCHIVE)/completions/subwatch.ps1
	cd target/dist && tar -czf $(ARCHIVE).tar.gz $(ARCHIVE) && rm -r $(ARCHIVE)
	@echo target/dist/$(ARCHIVE).tar.gz

# The crate holds the built component, which git does not. `make test-install` is what verifies it.
package: build
	cp target/subwatch.wasm host/subwatch.wasm
	cargo package --locked --allow-dirty --no-verify; status=$$?; rm host/subwatch.wasm; exit $$status
	@echo target/package/subwatch-$(VERSION).crate

test-install: dist package
	python3 tests/install.py target/dist/$(ARCHIVE).tar.gz target/package/subwatch-$(VERSION).crate
