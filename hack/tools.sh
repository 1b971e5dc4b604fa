#!/usr/bin/env bash
# Installs the pinned tools that the tests and the linter need into .tools/.
# Usage: hack/tools.sh test|lint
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

from_micromamba() {
  command -v micromamba >/dev/null || return
  micromamba create -y -q -p "$tools/conda" --override-channels -c conda-forge \
    "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" etcd=3.4.16 >&2 &&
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
  cluster
  ;;
lint)
  go_tool golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
  ;;
*)
  echo "usage: $0 test|lint" >&2
  exit 2
  ;;
esac
