#!/usr/bin/env bash
# Installs the pinned tools that the tests and the linter need into .tools/.
# Usage: hack/tools.sh test|lint|extension|dist
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
mkdir -p "$tools/bin"

kubernetes=1.34.3

# linked MODULE prints the version in go.mod, so the oracle is the Helm that we link.
linked() { go list -m -f '{{.Version}}' "$1"; }

# go_tool NAME PACKAGE@VERSION
go_tool() {
  local stamp=$tools/$1.version scratch
  [[ -x $tools/bin/$1 && $(cat "$stamp" 2>/dev/null) == "$2" ]] && return
  echo "Building $2" >&2
  scratch=$(mktemp -d "$tools/build.XXXXXX")
  CGO_ENABLED=0 GOBIN=$scratch go install "$2"
  mv "$scratch"/* "$tools/bin/$1"
  rmdir "$scratch"
  echo "$2" >"$stamp"
}

# conda FOLDER PACKAGE=VERSION...
conda() {
  command -v micromamba >/dev/null &&
    micromamba create -y -q -p "$tools/$1" --override-channels -c conda-forge "${@:2}" >&2
}

# ready_made NAME CONDA_PACKAGE GO_PACKAGE VERSION takes conda-forge's build, which saves minutes, or else builds it.
ready_made() {
  local stamp=$tools/$1.version
  [[ -x $tools/bin/$1 && $(cat "$stamp" 2>/dev/null) == "$3@v$4" ]] && return
  if conda "conda-$1" "$2=$4"; then
    ln -sf "../conda-$1/bin/${1%%[0-9]*}" "$tools/bin/$1"
    echo "$3@v$4" >"$stamp"
  else
    go_tool "$1" "$3@v$4"
  fi
}

goreleaser() { ready_made goreleaser goreleaser github.com/goreleaser/goreleaser/v2 2.11.2; }

# Flux's CLI embeds generated files, so go install cannot build it.
flux() {
  local version=2.8.8
  [[ $("$tools/bin/flux" --version 2>/dev/null) == *" $version" ]] && return
  if conda conda-flux "flux=$version"; then
    ln -sf ../conda-flux/bin/flux "$tools/bin/flux"
  else
    curl -fsSL "https://github.com/fluxcd/flux2/releases/download/v$version/flux_${version}_$(go env GOOS)_$(go env GOARCH).tar.gz" |
      tar -xzf - -C "$tools/bin" flux
  fi
}

# The scripts in integrations/ call jq. gojq takes the same filters.
jq() {
  [[ -x $tools/bin/jq ]] && return
  if conda conda-jq jq=1.8.2; then
    ln -sf ../conda-jq/bin/jq "$tools/bin/jq"
  else
    go_tool jq github.com/itchyny/gojq/cmd/gojq@v0.12.17
  fi
}

neovim() {
  local version=0.12.0 system machine
  [[ $("$tools/bin/nvim" --version 2>/dev/null) == "NVIM v$version"* ]] && return
  if ! conda conda-nvim "nvim=$version"; then
    system=$(go env GOOS | sed s/darwin/macos/) machine=$(go env GOARCH | sed s/amd64/x86_64/)
    mkdir -p "$tools/conda-nvim"
    curl -fsSL "https://github.com/neovim/neovim/releases/download/v$version/nvim-$system-$machine.tar.gz" |
      tar -xzf - -C "$tools/conda-nvim" --strip-components 1
  fi
  ln -sf ../conda-nvim/bin/nvim "$tools/bin/nvim"
}

# The machine's own Node.js will do, from version 20 on.
nodejs() {
  [[ -x $tools/conda-node/bin/npm ]] && return
  command -v npm >/dev/null && node -e 'process.exit(+(parseInt(process.versions.node) < 20))' && return
  conda conda-node nodejs=22 && return
  echo "The extension needs Node.js 20 or later, or micromamba." >&2
  exit 1
}

from_micromamba() {
  conda conda "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" etcd=3.4.16 &&
    ln -sfn conda/bin "$tools/cluster"
}

from_envtest() {
  local dir
  dir=$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 \
    use "${kubernetes%.*}.x" --bin-dir "$tools/envtest" -p path) &&
    ln -sfn "$dir" "$tools/cluster"
}

cluster() {
  [[ -x ${KUBEBUILDER_ASSETS:-$tools/cluster}/kube-apiserver ]] && return
  [[ -z ${KUBEBUILDER_ASSETS:-} ]] && { from_micromamba || from_envtest; } && return
  echo "No kube-apiserver: point KUBEBUILDER_ASSETS at kube-apiserver, etcd and kubectl, or install micromamba." >&2
  [[ ${CI:-} != true ]] || exit 1
  echo "The tests that need a cluster or kubectl will be SKIPPED." >&2
}

case ${1:-} in
test)
  go_tool helm3 "helm.sh/helm/v3/cmd/helm@$(linked helm.sh/helm/v3)"
  go_tool helm4 "helm.sh/helm/v4/cmd/helm@$(linked helm.sh/helm/v4)"
  go_tool kustomize sigs.k8s.io/kustomize/kustomize/v5@v5.8.2
  go_tool krew sigs.k8s.io/krew/cmd/krew@v0.4.3
  # Older hosts for the plugin, and oracles for their rules.
  ready_made helm3.17 kubernetes-helm helm.sh/helm/v3/cmd/helm 3.17.3
  ready_made helm3.19 kubernetes-helm helm.sh/helm/v3/cmd/helm 3.19.0
  ready_made helm4.0 kubernetes-helm helm.sh/helm/v4/cmd/helm 4.0.5
  ready_made helm4.1 kubernetes-helm helm.sh/helm/v4/cmd/helm 4.1.3
  ready_made helm4.2 kubernetes-helm helm.sh/helm/v4/cmd/helm 4.2.0
  # The tools whose repositories valtrace reads.
  flux
  ready_made helmfile helmfile github.com/helmfile/helmfile 1.5.2
  ready_made sops go-sops github.com/getsops/sops/v3/cmd/sops 3.13.1
  ready_made age-keygen age filippo.io/age/cmd/age-keygen 1.3.1
  jq
  neovim
  goreleaser
  cluster
  ;;
extension)
  nodejs
  ;;
dist)
  goreleaser
  ;;
lint)
  ready_made golangci-lint golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint 2.12.2
  ;;
*)
  echo "usage: $0 test|lint|extension|dist" >&2
  exit 2
  ;;
esac
