# Written by kubectl kustz render. Edit its input, and render again.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  labels:
    app: shop
  name: shop
spec:
  ingressClassName: nginx
  rules:
  - host: shop.example.com
    http:
      paths:
      - backend:
          service:
            name: shop
            port:
              number: 80
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - shop.example.com
    secretName: shop-tls
