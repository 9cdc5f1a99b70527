# The real Claude Code and Codex against a scripted API, so that a change in their logs fails here
# and not for a user. It needs Linux, npm, and root or user namespaces.
#
#   make test-clients CLIENTS=latest      the newest versions, in place of the pinned ones
#   make test-clients SCENARIOS='codex-*' KEEP_LOGS=target/client-logs

CLIENTS ?= pinned
CLAUDE_CODE_VERSION := $(if $(filter pinned,$(CLIENTS)),2.1.358,$(CLIENTS))
CODEX_VERSION := $(if $(filter pinned,$(CLIENTS)),0.177.3,$(CLIENTS))
REAL_CLIENTS := $(TOOLS)/real-clients-$(CLAUDE_CODE_VERSION)-$(CODEX_VERSION)

.PHONY: test-clients
EXTRA_TESTS += test-clients

# What a tag such as `latest` stands for changes, so npm is asked every time.
ifneq ($(CLIENTS),pinned)
.PHONY: $(REAL_CLIENTS)/installed
endif

# Another SUBWATCH needs no build. The Makefile's own value hides one from the environment.
OTHER_SUBWATCH := $(or $(filter-out target/release/subwatch,$(SUBWATCH)),$(shell echo "$$SUBWATCH"))

test-clients: $(if $(OTHER_SUBWATCH),,build) $(REAL_CLIENTS)/installed
	SUBWATCH=$(or $(OTHER_SUBWATCH),$(SUBWATCH)) python3 tests/real_clients/run.py \
		--clients $(REAL_CLIENTS) $(if $(KEEP_LOGS),--keep-logs $(KEEP_LOGS)) \
		$(foreach pattern,$(SCENARIOS),'$(pattern)')

$(REAL_CLIENTS)/installed:
	@command -v npm >/dev/null \
		|| { echo "The real clients are installed with npm, which is missing." >&2; exit 1; }
	npm install --ignore-scripts --loglevel=error --prefix $(@D) \
		@anthropic-ai/claude-code@$(CLAUDE_CODE_VERSION) @openai/codex@$(CODEX_VERSION)
	touch $@
