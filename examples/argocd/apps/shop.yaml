apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list:
        elements:
          - env: staging
          - env: prod
  template:
    metadata:
      name: shop-{{ .env }}
    spec:
      project: default
      destination:
        name: in-cluster
        namespace: "{{ .env }}"
      source:
        repoURL: https://git.example.com/platform/deploy.git
        path: charts/shop
        helm:
          valueFiles:
            - /values/common.yaml
            - /values/{{ .env }}.yaml
          values: |
            host: shop.{{ .env }}.example.com
      syncPolicy:
        automated: {prune: true}
