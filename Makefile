export VERSION := $(shell sed -n 's/^version: //p' plugin.yaml)
export CGO_ENABLED := 0
PLATFORM = $(shell go env GOOS)_$(shell go env GOARCH)
BINDIR ?= $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)
UNIT_PACKAGES = $(shell go list ./... | grep -v /e2e/)

.PHONY: build demo install unit race test lint extension docs bench dist release krew-manifest FORCE

build: bin/kubectl-kustz bin/helm-valtrace

# Go knows whether a binary is up to date.
bin/%: FORCE
	@go build -buildvcs=false -ldflags '-s -w -X main.version=$(VERSION)' -o $@ ./$*

demo: build
	@hack/demo.sh

# kubectl completes a plugin by running it under the second name.
install: bin/kubectl-kustz
	@mkdir -p '$(BINDIR)'
	install -m 755 bin/kubectl-kustz '$(BINDIR)/kubectl-kustz'
	ln -sf kubectl-kustz '$(BINDIR)/kubectl_complete-kustz'
	@case ":$$PATH:" in *':$(BINDIR):'*) ;; *) echo 'Add $(BINDIR) to your PATH, or run: make install BINDIR=FOLDER' ;; esac

# The tests beside the code. Under -short, none of them needs a tool or a cluster.
unit:
	@go test -short $(UNIT_PACKAGES)

# The race detector needs cgo, and so a C compiler.
race:
	@CGO_ENABLED=1 go test -short -race -timeout 30m $(UNIT_PACKAGES)

test: build
	hack/tools.sh test
	bash -o pipefail -c 'go test -json -count=1 -timeout 60m ./... | go run ./hack/test-report'

# A cache that two checkouts share gives one the findings of the other, under paths that no exclusion matches.
lint:
	hack/tools.sh lint
	go vet ./...
	GOLANGCI_LINT_CACHE='$(CURDIR)/.tools/lint-cache' .tools/bin/golangci-lint run ./...

# Checks the VS Code extension, and builds editors/vscode/dist/valtrace.vsix. Nothing else needs Node.js.
extension:
	hack/tools.sh extension
	cd editors/vscode && export PATH='$(CURDIR)/.tools/conda-node/bin':"$$PATH" && npm ci && npm run check && npm run package

# Rewrites the command reference, and the output of the examples.
docs: build
	hack/tools.sh test
	UPDATE=1 go test -count=1 -run 'Docs|TestCluster/monorepo' ./e2e/... ./shared/secret

# One package at a time, so that each has the machine to itself.
bench: build
	hack/tools.sh test
	go test -p 1 -run '^$$' -bench . -benchtime 31x -timeout 60m ./e2e/...

dist:
	hack/tools.sh dist
	GOFLAGS=-trimpath .tools/bin/goreleaser release --snapshot --clean --timeout 3h

release:
	hack/tools.sh dist
	@test "$$(git describe --tags --exact-match)" = 'v$(VERSION)' || { echo 'The tag must be v$(VERSION), as in plugin.yaml.'; exit 1; }
	GOFLAGS=-trimpath .tools/bin/goreleaser release --clean --timeout 3h

# It covers this platform, and any other whose archive make dist has left.
krew-manifest: bin/kubectl-kustz
	@mkdir -p dist
	@grep -qs kubectl-kustz_$(PLATFORM) dist/checksums.txt || tar -czf dist/kubectl-kustz_$(PLATFORM).tar.gz LICENSE -C bin kubectl-kustz
	@go run ./hack/krew-manifest .krew.yaml v$(VERSION) dist >dist/kustz.yaml
	@echo 'kubectl krew install --manifest dist/kustz.yaml --archive dist/kubectl-kustz_$(PLATFORM).tar.gz'
