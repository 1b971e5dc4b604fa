apiVersion: kustz/v1
name: shop
labels: {team: checkout}
generatorOptions: {hashSuffix: true}

service:
  name: web
  image: registry.example.com/shop:2.0.0
  command: [shop]
  args: [serve]
  containerPorts: [web=8080]
  envs:
    files: [config/defaults.yml]
    configmaps: [shop-flags]
    refs:
      # shop-db and shop-tls are made elsewhere, so that rendered/ can be committed.
      DB_PASSWORD: secret://shop-db/password
      POD_IP: field://status.podIP
  mounts:
    - configmap://shop-files/app.toml:/etc/shop/app.toml
    - emptydir://scratch:/tmp
  resources: {cpu: 100m/500m, memory: 256Mi}
  probes:
    liveness: {action: "http://:web/healthz", periodSeconds: 20}
    readiness: {action: "http://:web/ready"}
  serviceAccount: shop
  security: restricted
  securityContext: {runAsUser: 10001, readOnlyRootFilesystem: true}

sidecars:
  - name: proxy
    image: envoy:1.31
    args: [--config-path, /etc/envoy/envoy.yaml]
    ports: [http=80:8000]
    mounts: [configmap://shop-files/envoy.yaml:/etc/envoy/envoy.yaml]
    resources: {cpu: 50m/200m, memory: 64Mi}

cronjobs:
  - {name: cleanup, schedule: "0 3 * * *", args: [cleanup], concurrencyPolicy: Forbid}

ingress: {className: nginx}

configmaps:
  files:
    - {name: shop-files, files: [config/app.toml, config/envoy.yaml]}
  literals:
    - name: shop-flags
      pairs: {CHECKOUT: classic, LOG_LEVEL: debug}

resources: [serviceaccount.yml]
