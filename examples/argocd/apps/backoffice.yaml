apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: backoffice
  namespace: argocd
spec:
  project: default
  destination:
    name: in-cluster
    namespace: office
  source:
    repoURL: https://git.example.com/platform/deploy.git
    path: charts/shop
    helm:
      valueFiles:
        - /values/common.yaml
      valuesObject:
        replicas: 2
      parameters:
        - name: host
          value: $ARGOCD_APP_NAME.example.com
  syncPolicy:
    automated: {prune: true}
