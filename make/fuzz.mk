# Fuzzing the parsers that this project wrote. What it finds becomes an ordinary test.

FUZZ_SECONDS ?= 600
FUZZ_BYTES := 8192
FUZZ_TARGETS := $(addprefix fuzz-,scanner formats cursor shell database search shards)
CARGO_FUZZ := $(TOOLS)/cargo-fuzz/bin/cargo-fuzz

.PHONY: fuzz $(FUZZ_TARGETS) seed-databases lint-fuzz

fuzz: $(FUZZ_TARGETS)

# No sanitizer: those need a nightly compiler, and the native build has no unsafe code of its own.
$(FUZZ_TARGETS): fuzz-%: $(CARGO_FUZZ)
	mkdir -p target/fuzz/corpus/$*
	for log in $$(find fixtures -name '*.jsonl'); do split -l 6 $$log target/fuzz/corpus/$*/$$(basename $$log)-; done
	$(CARGO_FUZZ) run --sanitizer none --target-dir target/fuzz --codegen-units 16 $* target/fuzz/corpus/$* -- \
		-max_total_time=$(FUZZ_SECONDS) -max_len=$(FUZZ_BYTES) -timeout=60 -dict=fuzz/words.dict -artifact_prefix=target/fuzz/

fuzz-database: FUZZ_BYTES := 32768
fuzz-database: seed-databases

seed-databases:
	mkdir -p target/fuzz/corpus/database
	python3 fuzz/seed_databases.py target/fuzz/corpus/database

lint: lint-fuzz

lint-fuzz:
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --manifest-path fuzz/Cargo.toml --locked --target-dir target/fuzz --all-targets -- -D warnings

$(CARGO_FUZZ):
	cargo install cargo-fuzz --locked --debug --root $(TOOLS)/cargo-fuzz
