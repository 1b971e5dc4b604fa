apiVersion: kustz/v1
namespace: demo
name: webapp
service:
  image: registry.example.com/nginx:alpine
  replicas: 1
  ports:
    - "80:8080"
  envs:
    configmaps:
      - webapp-envs
    secrets:
      - webapp-literals
ingress:
  rules:
    - http://webapp.example.com/*
configmaps:
  envs:
    - name: webapp-envs
      files:
        - app.env
  files:
    - name: webapp-files
      files:
        - nginx.conf
        - index.html=welcome.html
secrets:
  literals:
    - name: webapp-literals
      files:
        - defaults.yml
        - site.yml
  files:
    - name: webapp-tls
      files:
        - tls.crt=secret/server.crt
        - tls.key=secret/server.key
      type: kubernetes.io/tls
