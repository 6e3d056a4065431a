# Heed is one static binary. `make help` lists the targets.

export CGO_ENABLED := 0
# Property tests play the same cases every time. With 0 they play new ones.
export RAPID_SEED ?= 1

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BUILD    = go build -trimpath -ldflags '-s -w -X heed/internal/cli.version=$(VERSION)'

GOLANGCI_LINT ?= .cache/golangci-lint-v2.15.0/golangci-lint
OPENAPI       := .cache/openapi/node_modules
MCP_SDK       := .cache/mcp/node_modules
PROBOT        := .cache/probot

SEEDS     ?= 10000
FUZZTIME  ?= 10m
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build test slow lint demo run conformance mcp browser simulate fuzz bench bench-wide microbench dist clean help

build: ## Build bin/heed
	$(BUILD) -o bin/heed ./cmd/heed

test: ## Run the tests; they need no server and no account
	go test ./...

slow: ## Run the longer tests of faults; under .ci/postgres, those of replicas too
	go test -tags slow ./internal/e2e ./internal/faults

lint: $(GOLANGCI_LINT) ## Run golangci-lint and go vet, on tagged files too
	$(GOLANGCI_LINT) run ./...
	go vet -tags bench,browser,conformance,node,slow ./...

demo: build ## Play one task's story through the real server and a stand-in for GitHub
	@bin/heed demo

run: build ## Run the App; without credentials it prints a set-up link
	@bin/heed serve

conformance: $(OPENAPI) ## Check the sandbox and the client against GitHub's OpenAPI description (needs npm)
	HEED_OPENAPI_DIR=$(abspath $(OPENAPI)) go test -tags conformance ./internal/sandbox/... ./internal/github/...

mcp: $(MCP_SDK) ## Take a task to DONE with the official TypeScript SDK's MCP client (needs npm)
	NODE_PATH=$(abspath $(MCP_SDK)) go test -tags node -run TypeScript ./internal/e2e

browser: ## Run the packages whose tests drive Chromium
	grep -rl '^//go:build.*browser' internal | sed 's|^|./|; s|/[^/]*$$||' | sort -u | xargs -r go test -tags browser

simulate: ## Compare SEEDS runs that have faults with faultless ones
	HEED_SEEDS=$(SEEDS) go test -count 1 -timeout 0 ./internal/simulation

fuzz: ## Run each fuzz target for FUZZTIME
	set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

bench: $(PROBOT)/app.mjs ## Measure the binary beside Probot, against the targets (needs Linux and npm; four minutes)
	cd internal/bench && go test -tags bench -timeout 30m -run Targets

bench-wide: ## Measure each feature through each interface at two sizes; under .ci/postgres, on PostgreSQL
	cd internal/bench && go test -tags bench -timeout 30m -run Wide

microbench: ## Run the Go benchmarks
	go test -run '^$$' -bench . -benchmem ./...

dist: ## Write release archives for PLATFORMS, and their checksums, to dist/
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=heed_$(VERSION)_$${os}_$$arch; \
		mkdir -p dist/$$name/deploy; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/$$name/ ./cmd/heed; \
		cp -R README.md docs dist/$$name; \
		cp deploy/*.yml deploy/*.service dist/$$name/deploy; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 heed_* > SHA256SUMS

clean: ## Remove what was built and downloaded
	rm -rf bin dist .cache

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-12s %s\n", $$1, $$2}' Makefile

.cache/golangci-lint-%/golangci-lint:
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*

$(OPENAPI):
	npm install --prefix $(@D) --no-audit --no-fund --ignore-scripts @octokit/openapi@24.0.0 @octokit/openapi-webhooks@12.1.0

$(MCP_SDK):
	npm install --prefix $(@D) --no-audit --no-fund --ignore-scripts @modelcontextprotocol/sdk@1.32.3

$(PROBOT)/app.mjs: internal/bench/probot/app.mjs
	npm install --prefix $(@D) --no-audit --no-fund --ignore-scripts probot@14.3.2
	cp $< $@
