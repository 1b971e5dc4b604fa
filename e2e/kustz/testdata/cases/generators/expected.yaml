apiVersion: v1
data:
  BANNER: '"first\nsecond"'
  LOG_LEVEL: info
kind: ConfigMap
metadata:
  name: webapp-envs
  namespace: demo
---
apiVersion: v1
data:
  index.html: '<h1>Welcome</h1>

    '
  nginx.conf: "server {\n  listen 8080;\n}\n"
kind: ConfigMap
metadata:
  name: webapp-files
  namespace: demo
---
apiVersion: v1
data:
  API_VERSION: MS4xMA==
  CA_BUNDLE: bGluZSBvbmUKbGluZSB0d28K
  JAVA_HOME: L29wdC9qYXZh
  REGION: YXA=
kind: Secret
metadata:
  name: webapp-literals
  namespace: demo
type: Opaque
---
apiVersion: v1
data:
  tls.crt: cGxhY2Vob2xkZXIgY2VydGlmaWNhdGUK
  tls.key: cGxhY2Vob2xkZXIga2V5Cg==
kind: Secret
metadata:
  name: webapp-tls
  namespace: demo
type: kubernetes.io/tls
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: webapp
  name: webapp
  namespace: demo
spec:
  ports:
  - name: 80-8080
    port: 80
    protocol: TCP
    targetPort: 8080
  selector:
    app: webapp
  type: ClusterIP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: webapp
  name: webapp
  namespace: demo
spec:
  replicas: 1
  selector:
    matchLabels:
      app: webapp
  template:
    metadata:
      labels:
        app: webapp
    spec:
      containers:
      - envFrom:
        - secretRef:
            name: webapp-literals
            optional: false
        - configMapRef:
            name: webapp-envs
            optional: false
        image: registry.example.com/nginx:alpine
        name: webapp
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  labels:
    app: webapp
  name: webapp
  namespace: demo
spec:
  rules:
  - host: webapp.example.com
    http:
      paths:
      - backend:
          service:
            name: webapp
            port:
              number: 80
        path: /
        pathType: Prefix
