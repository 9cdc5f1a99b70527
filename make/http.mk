# `subwatch serve` under a browser, the MCP conformance suite, the MCP Inspector and the Python client.

# The conformance suite and the Inspector need Node 22. Where the system's is older, conda-forge's is used.
NODE_22 := $(shell node -e 'if (parseInt(process.versions.node) >= 22) console.log(process.execPath)' 2>/dev/null)
NODE_22 := $(or $(NODE_22),$(TOOLS)/node-22/bin/node)

.PHONY: test-browser test-conformance test-python-http bench-http bench-page page-screenshot chromium
EXTRA_TESTS += test-browser test-conformance test-python-http

test-browser: build chromium tests/browser/node_modules/.package-lock.json
	node --test --test-concurrency=1 --test-reporter=spec tests/browser/*.test.js

test-conformance: build $(NODE_22) tests/conformance/node_modules/.package-lock.json
	$(NODE_22) --test --test-reporter=spec tests/conformance/*.test.js

test-python-http: build $(TOOLS)/python/installed
	$(PYTHON) tests/clients/python_http.py

bench-http: build
	python3 bench/http_load.py

bench-page: build chromium tests/browser/node_modules/.package-lock.json
	node tests/browser/bench.js

page-screenshot: build chromium tests/browser/node_modules/.package-lock.json
	node tests/browser/screenshot.js docs/page.png

chromium:
	@test -n "$$CHROMIUM" || command -v chromium chromium-browser google-chrome >/dev/null \
		|| { apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium; } \
		|| { echo "The page's tests need Chromium. Install it, or set CHROMIUM to its path." >&2; exit 1; }

$(TOOLS)/node-22/bin/node:
	@command -v micromamba >/dev/null || { echo "The conformance suite needs Node 22, or micromamba to fetch it." >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(TOOLS)/node-22 --channel conda-forge nodejs=22
