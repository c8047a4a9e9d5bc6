# Needs Go, git, make and a C compiler.

PREFIX ?= $(HOME)/.local
# The tag embeds the decision code as WebAssembly, on which old verdicts replay.
BUILD = go build -tags kernel -trimpath

.PHONY: test-exact test-production test-agents fuzz bench-console bench bench-client stored-ledger bench-ledger refresh build kernel install test lint demo chaos bench-server bench-policy lint-deploy

build: kernel
	$(BUILD) -o bin/ ./cmd/plumbgate ./cmd/plumbgate-server

kernel:
	go generate ./app/replay/kernel

install: build
	install -d "$(PREFIX)/bin"
	install bin/plumbgate bin/plumbgate-server "$(PREFIX)/bin"
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo 'Add $(PREFIX)/bin to your PATH.' ;; esac

# make lint runs all of vet. The server's tests wait for timers, so more run at once than there are cores.
test:
	GOGC=400 go test -vet=off -parallel 4 ./...

# Runs the real coding agents, in a network namespace that has only loopback. Needs Linux, ip and npm.
test-agents:
	npm ci --silent --no-audit --no-fund --prefix testdata/agents
	go build -o bin/ ./cmd/plumbgate
	go test ./app/dev/realagents -count 1 -v -exec 'unshare --map-root-user --net sh -c "ip link set lo up && exec $$0 $$@"' \
		-programs "$(CURDIR)/bin:$(CURDIR)/testdata/agents/node_modules/.bin"

lint:
	go vet ./...
	golangci-lint run
	go run ./cmd/plumbgate validate
	go run ./cmd/plumbgate check --all

# Stays up afterwards, unless ONCE=1. FORGE=gitlab shows GitLab.
demo: kernel
	$(BUILD) -o bin/ ./cmd/plumbgate-server ./cmd/plumbgate-demo
	@bin/plumbgate-demo --forge $(or $(FORGE),github) $(if $(filter-out 0,$(ONCE)),--once)

# Runs each fuzz target in turn, for FUZZTIME each.
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | sed 's|/[^/]*:func | |' | sort | while read -r package target; do \
		echo "$$package $$target"; \
		go test "$$package" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(or $(FUZZTIME),1m) -fuzzminimizetime 1x || exit; \
	done

# The history and the chaos test, on both forges unless FORGE names one. make test runs them on GitHub only.
FORGES = github,gitlab
chaos:
	go test ./app/dev/rehearsal/history -count 1 -forges $(or $(FORGE),$(FORGES))
	go test ./app/dev/rehearsal -run '^TestChaos$$' -count 1 -timeout 0 -v -forges $(or $(FORGE),$(FORGES)) -events $(or $(EVENTS),1000) -seed $(or $(SEED),1)

# Real source to time the client on. More folders, in more languages, make a fairer test.
SOURCES ?= $(shell go env GOROOT)/src $(shell go env GOMODCACHE) $(wildcard /usr/lib/python3.* /usr/lib/node_modules/npm/node_modules)
# The peer's rules, in ast-grep's format. Without them the peer is not run.
PEER_RULES ?= ../shared/bench/ast-grep-rules.yml,../shared/bench/ast-grep-rules-more.yml
# CLONES holds a clone of each system that LABELS describes. Without it, no real repository is timed.
CLONES ?=
LABELS ?= ../shared/production/systems testdata/production/systems

.cache/policies:
	$(if $(CLONES),go run ./cmd/plumbgate-score -policies $@ $(CLONES) $(LABELS))

# Edits every line of every case, where make test draws three from each.
test-exact:
	go test ./app/judge -run AnyLinesEdit -timeout 2h -lines 1000000

test-production: .cache/policies
	$(if $(CLONES),,$(error CLONES must name a folder of clones))
	go test ./app/judge -run RealRepositories -timeout 2h -v -clones $(abspath $(CLONES)) -policies $(abspath $<) -commits $(or $(COMMITS),10)
	go run ./cmd/plumbgate-score -edits $(CLONES) $(LABELS)

bench: bench-client bench-ledger bench-server bench-policy bench-console

bench-client: build .cache/policies
	npm ci --silent --no-audit --no-fund --prefix testdata/node
	go run ./cmd/plumbgate-bench --client bin/plumbgate --dir .cache/bench --seed $(or $(SEED),1) --commits $(or $(COMMITS),100) --rounds $(or $(ROUNDS),5) \
		--peer testdata/node/node_modules/.bin/ast-grep --rules $(PEER_RULES) $(if $(CLONES),--clones $(CLONES) --policies .cache/policies) $(SOURCES)

bench-server:
	go test ./app/dev/rehearsal -run '^$$' -bench . -benchtime 1x -timeout 20m

bench-policy:
	go test ./app/dev/scenarios -run '^$$' -bench . -benchtime 1x -timeout 60m -repos $(or $(REPOS),2000)

# Needs helm, docker compose, actionlint and shellcheck.
lint-deploy:
	deploy/lint.sh

# Rewrites what is derived from the rules: docs/rules.md, docs/packs.md, and the vectors' wording and digests.
refresh:
	go test ./engine/rules ./engine/decide -update

# Only for a format that has not been released: see testdata/ledger/README.md.
stored-ledger:
	go test ./app/replay -run '^TestStoredLedgers$$' -count 1 -record

bench-ledger:
	go test ./ledger/store ./app/replay -p 1 -run '^$$' -bench . -timeout 60m

bench-console:
	go test ./app/server/console -run '^$$' -bench . -benchtime 100x -timeout 60m -events $(or $(EVENTS),1000000)
