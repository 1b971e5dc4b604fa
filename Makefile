VERSION := $(shell sed -n 's/^version: //p' plugin.yaml)
PLUGINS := bin/kubectl-kustz bin/helm-valtrace
export CGO_ENABLED := 0

.PHONY: build test lint FORCE

build: $(PLUGINS)

# Go knows whether a binary is up to date.
bin/%: FORCE
	@go build -ldflags '-s -w -X main.version=$(VERSION)' -o $@ ./$*

test: build
	hack/tools.sh test
	go test -count=1 -timeout 40m ./...

lint:
	hack/tools.sh lint
	go vet ./...
	.tools/bin/golangci-lint run ./...
