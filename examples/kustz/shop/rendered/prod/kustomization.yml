# Written by kubectl kustz render. Edit its input, and render again.
kind: Kustomization
apiVersion: kustomize.config.k8s.io/v1beta1
namespace: shop-prod
labels:
- pairs:
    team: checkout
  includeTemplates: true
resources:
- deployment.yml
- service.yml
- ingress.yml
- hpa.yml
- pdb.yml
- cronjob.yml
- sources/resources/serviceaccount.yml
configMapGenerator:
- name: shop-files
  files:
  - sources/configmaps/shop-files/app.toml
  - sources/configmaps/shop-files/envoy.yaml
- name: shop-flags
  literals:
  - CHECKOUT=classic
  - LOG_LEVEL=debug
