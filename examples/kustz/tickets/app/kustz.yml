extends: [../common.yml]
name: tickets
needs: [tickets-db]
service:
  image: registry.example.com/tickets:1.0
  args: [serve]
  ports: ["http=80:8080"]
  envs:
    configmaps: [tickets]
    secrets: [tickets]
  resources: {cpu: 100m/, memory: 256Mi}
  probes:
    readiness: {action: "http://:8080/ready"}
  lifecycle: {preStop: {sleep: {seconds: 5}}}
  autoscale: {replicas: 2/10, cpu: 70%}
workers:
  - name: mailer
    args: [send-mail]
    replicas: 2
    disruption: {maxUnavailable: 1}
    terminationGracePeriodSeconds: 300
jobs:
  - name: migrate
    when: before
    args: [migrate]
    backoffLimit: 1
  - name: announce
    when: after
    args: [announce-release]
serviceAccount: {}
configmaps:
  literals: [{name: tickets, pairs: {DB_HOST: tickets-db, DB_USER: tickets}}]
secrets:
  envs: [{name: tickets, files: [../secrets.env]}]
