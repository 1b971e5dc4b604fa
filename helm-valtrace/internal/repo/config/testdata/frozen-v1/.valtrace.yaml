# Frozen: every later release must read this file as config_test.go says. Never edit it.
apiVersion: valtrace/v1
from: [clusters/prod, ./apps/]
apps: shop-*
charts: [vendor/charts]
offline: true
vars:
  CLUSTER: prod
  MINOR: 1.30
repoURLs:
  - https://git.example.com/platform/deploy.git
helmMajor: 3
kubeVersion: 1.30
apiVersions: [monitoring.coreos.com/v1]
lint:
  disable: [redundant]
  denySources: ["*staging*"]
  failOn: error
  baseline: .valtrace-baseline.json
releases:
  - name: shop
    namespace: prod
    chart: ./charts/shop
    setString: [image.tag=1.10]
    set: [replicas=3]
    values: [values/base.yaml, "https://ci:hunter2@example.com/prod.yaml?key=k"]
  - id: shared-cache
    name: cache
    chart: cache
    repo: https://charts.example.com
    version: 2.10
