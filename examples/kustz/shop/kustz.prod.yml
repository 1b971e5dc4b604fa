namespace: shop-prod
service:
  envs:
    pairs: {LOG_LEVEL: warn, DB_HOST: db.shop-prod}
  resources: {memory: 512Mi}
  autoscale: {replicas: 3/12, cpu: 70%}
  disruption: {minAvailable: 2}
ingress:
  rules: ["https://shop.example.com/*?tls=shop-tls"]
