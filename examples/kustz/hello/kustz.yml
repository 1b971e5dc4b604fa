apiVersion: kustz/v1
name: hello
generatorOptions: {hashSuffix: true}
service:
  image: nginx:1.27
  ports: ["80"]
  resources: {cpu: 50m/200m, memory: 64Mi}
  probes:
    readiness: {action: "http://:80/"}
  mounts:
    - configmap://hello-site:/usr/share/nginx/html
ingress:
  rules: [http://hello.example.com/*]
configmaps:
  files:
    - {name: hello-site, files: [index.html]}
