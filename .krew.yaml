{{- /* The project's public address, and the only place that holds it. Releases are at ADDRESS/releases/download/TAG/. */ -}}
{{- $home := "" -}}
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: kustz
spec:
  version: {{ .TagName }}
  homepage: "{{ $home }}"
  shortDescription: Describe an app in one short file for kustomize
  description: |
    Turns one short kustz.yml into a Deployment, a Service, an Ingress and a
    kustomization with ConfigMap and Secret generators. It shows the file and
    line behind each field, and compares with or applies to a cluster.
  caveats: |
    For tab completion, link the plugin under the name that kubectl looks for:
      cd "${KREW_ROOT:-$HOME/.krew}/bin" && ln -s kubectl-kustz kubectl_complete-kustz
  platforms:
  - selector:
      matchLabels: {os: linux, arch: amd64}
    {{ addURIAndSha (print $home "/releases/download/" .TagName "/kubectl-kustz_linux_amd64.tar.gz") .TagName }}
    bin: kubectl-kustz
  - selector:
      matchLabels: {os: linux, arch: arm64}
    {{ addURIAndSha (print $home "/releases/download/" .TagName "/kubectl-kustz_linux_arm64.tar.gz") .TagName }}
    bin: kubectl-kustz
  - selector:
      matchLabels: {os: darwin, arch: amd64}
    {{ addURIAndSha (print $home "/releases/download/" .TagName "/kubectl-kustz_darwin_amd64.tar.gz") .TagName }}
    bin: kubectl-kustz
  - selector:
      matchLabels: {os: darwin, arch: arm64}
    {{ addURIAndSha (print $home "/releases/download/" .TagName "/kubectl-kustz_darwin_arm64.tar.gz") .TagName }}
    bin: kubectl-kustz
  - selector:
      matchLabels: {os: windows, arch: amd64}
    {{ addURIAndSha (print $home "/releases/download/" .TagName "/kubectl-kustz_windows_amd64.tar.gz") .TagName }}
    bin: kubectl-kustz.exe
  - selector:
      matchLabels: {os: windows, arch: arm64}
    {{ addURIAndSha (print $home "/releases/download/" .TagName "/kubectl-kustz_windows_arm64.tar.gz") .TagName }}
    bin: kubectl-kustz.exe
