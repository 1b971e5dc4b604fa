namespace: shop-staging
ingress:
  rules: ["https://staging.shop.example.com/*?tls=shop-tls"]
configmaps:
  literals:
    - {name: shop-flags, pairs: {CHECKOUT: one-click}}
