# Benchmarks; docs/performance.md has the method. They read /proc, so they need Linux.

# A folder with projects/, one/10mb.jsonl and one/1gb.jsonl. If it has none, logs are generated there.
CORPUS ?= target/bench/corpus
HEAVY_CORPUS ?= target/bench/heavy
BASELINE ?= bench/plain_python.py

CCUSAGE := $(TOOLS)/ccusage-20.0.24/ccusage
RIPGREP := $(or $(shell command -v rg),$(TOOLS)/ripgrep/bin/rg)

.PHONY: bench bench-heavy bench-watch bench-database bench-scale bench-soak

bench: build $(TOOLS)/python/installed $(CCUSAGE) $(RIPGREP)
	$(PYTHON) bench/speed.py --corpus $(CORPUS) --baseline $(BASELINE) --ccusage $(CCUSAGE) --ripgrep $(RIPGREP)
	$(PYTHON) bench/watching.py --corpus $(CORPUS)

bench-heavy: build $(TOOLS)/python/installed chromium tests/browser/node_modules/.package-lock.json
	$(PYTHON) bench/heavy_home.py --corpus $(HEAVY_CORPUS)
	node tests/browser/bench-heavy.js $(HEAVY_CORPUS)/projects

bench-watch: build $(TOOLS)/python/installed
	$(PYTHON) bench/watching.py --corpus $(CORPUS)

bench-database: build $(TOOLS)/python/installed
	$(PYTHON) bench/database.py

bench-scale: build $(TOOLS)/python/installed
	$(PYTHON) bench/scale.py

bench-soak: build $(TOOLS)/python/installed
	$(PYTHON) bench/soak.py

# Its native binary, without the Node launcher.
$(CCUSAGE):
	npm install --silent --ignore-scripts --prefix $(@D) ccusage@20.0.24
	install $(@D)/node_modules/@ccusage/*/bin/ccusage $@

$(TOOLS)/ripgrep/bin/rg:
	cargo install ripgrep --locked --root $(TOOLS)/ripgrep
