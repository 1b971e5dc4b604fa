# Every field of kustz.yml. Only name is required, and a service needs an image.
# Paths are relative to the file that names them.
apiVersion: kustz/v1
extends: []                       # files beneath this one, such as shared defaults
name: shop                        # names the workload, Service and Ingress
namespace: shop
createNamespace: false            # true makes the Namespace one of the objects
needs: []                         # apps that -R applies first, and waits for
selector: {app: shop}             # this is the default; fixed once deployed
labels: {team: checkout}          # on everything, but never in selectors
objectLabels: {}                  # not on pods; app: null leaves that one out
annotations: {}                   # on everything
context: prod-eu                  # the only kube context that it may reach
protect: false                    # true keeps other apps and environments off
keep: [Secret/shop-backup]        # applied earlier, and never pruned
generatorOptions:
  hashSuffix: true                # changed config rolls the pods
  references:                     # more fields that follow the hash
    - {kind: ServiceMonitor, path: spec/endpoints/authorization/credentials/name, to: Secret}

service:
  kind: Deployment                # or StatefulSet, DaemonSet
  name: web                       # the container; the default is the app's name
  image: registry.example.com/shop:1.0
  imagePullPolicy: IfNotPresent
  imagePullSecrets: [registry-login]
  command: [shop]
  args: [serve]
  # replicas: 2                   # 1 by default; external leaves it to others
  autoscale:
    replicas: 2/10                # MIN/MAX
    cpu: 70%                      # of the request, or an amount such as 500m
    memory: 80%
    behavior: {scaleDown: {stabilizationWindowSeconds: 600}}
  disruption:
    minAvailable: 1               # or maxUnavailable: 25%
  type: ClusterIP                 # or NodePort, LoadBalancer
  headless: false                 # true makes its name resolve to the pods
  serviceLabels: {}
  serviceAnnotations: {}
  ports:                          # [NAME=][udp://][!][NODEPORT:]PORT[:TARGET]
    - http=80:8080
    - udp://5353:53
    - metrics=9090
  listPorts: true                 # false keeps those off the container
  containerPorts: [debug=6060]    # on the container, and not on the Service
  envs:
    files: []                     # flat YAML files, later over earlier
    pairs:                        # over the files; values are kept as typed
      LOG_LEVEL: info
    refs:                         # also configmap://NAME/KEY, resource://NAME
      DB_PASSWORD: secret://shop-db/password
      POD_IP: field://status.podIP
    order: []                     # names that come first; the rest are sorted
    secrets: ["shop-extra:true"]  # every key of each; :true makes it optional
    configmaps: [shop-flags]
  mounts:                         # KIND://NAME[/KEY]:/PATH[?OPTIONS]
    - configmap://shop-flags:/etc/shop
    - emptydir://scratch:/tmp
    - pvc://uploads:/data?size=10Gi&access=ReadWriteMany
  resources:                      # REQUEST/LIMIT; one quantity is both
    cpu: 100m/500m
    memory: 256Mi
  probes:                         # http(s)://, tcp://, grpc://, or a command
    liveness:
      action: http://:http/healthz
      headers: {X-Probe: kubelet}
      initialDelaySeconds: 5
      timeoutSeconds: 1
      periodSeconds: 10
      successThreshold: 1
      failureThreshold: 3
      terminationGracePeriodSeconds: 30
    readiness:
      action: tcp://:8080
    startup:
      action: sh -c "test -f /tmp/ready"
  serviceAccount: shop            # the name of the account that the pods use
  security: restricted            # meets that Pod Security Standard
  # The rest is as in Kubernetes.
  securityContext: {runAsUser: 1000, fsGroup: 1000}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: []
  affinity: null
  topologySpreadConstraints: []
  terminationGracePeriodSeconds: 30
  lifecycle: {preStop: {sleep: {seconds: 5}}}
  priorityClassName: null
  strategy: {type: RollingUpdate} # of a Deployment
  progressDeadlineSeconds: 600    # of a Deployment
  minReadySeconds: 5
  revisionHistoryLimit: 10
  # updateStrategy:               # of a StatefulSet or a DaemonSet
  #   rollingUpdate: {maxUnavailable: 1, partition: 0}   # or maxSurge: 1
  # podManagementPolicy: Parallel # of a StatefulSet
  # serviceName: shop-peers       # of a StatefulSet, in place of shop-headless
  workloadLabels: {}
  workloadAnnotations: {}
  podLabels: {}
  podAnnotations: {prometheus.io/scrape: "true"}

sidecars:                         # with the container fields of service
  - name: proxy
    image: registry.example.com/proxy:1.0
    resources: {cpu: 50m/, memory: 64Mi}
initContainers:                   # the same, without ports and probes
  - name: db-proxy
    image: registry.example.com/db-proxy:1.0
    resources: {cpu: 10m/, memory: 32Mi}
    restartPolicy: Always         # a native sidecar, which may have both

# These three inherit the service's image, variables, mounts and pod settings.
workers:                          # Deployments that get no traffic
  - name: mailer
    args: [mail]
    replicas: 2                   # or autoscale; also disruption, probes
    sidecars: [db-proxy]          # those of the app that run here too
    inherit: true                 # false takes nothing from the service
jobs:
  - name: migrate
    when: before                  # or after the rollout, or anytime
    args: [migrate]
    sidecars: [db-proxy]
    backoffLimit: 2
    activeDeadlineSeconds: 240
    restartPolicy: Never
cronjobs:                         # with the fields of a job, except when
  - name: cleanup
    schedule: "0 3 * * *"
    timeZone: Etc/UTC
    concurrencyPolicy: Forbid
    suspend: false
    startingDeadlineSeconds: 600
    successfulJobsHistoryLimit: 3
    failedJobsHistoryLimit: 1
    ttlSecondsAfterFinished: 86400
    args: [cleanup]

serviceAccount:                   # generates the account; {} is enough
  annotations: {}
  automountServiceAccountToken: true
  rules:                          # of a Role that is bound to it
    - {apiGroups: [""], resources: [configmaps], verbs: [get]}
networkPolicy:                    # [NAMESPACE/]APP, LABEL=VALUE or a CIDR
  from: [checkout, ingress-nginx/*, "monitoring/*:metrics"]
# serviceMonitor:                 # needs the Prometheus Operator
#   port: metrics
#   path: /metrics
#   scheme: http
#   interval: 30s
#   scrapeTimeout: 10s
#   labels: {release: prometheus}

dns:
  policy: ClusterFirst            # with nameservers, the default is None
  config:
    nameservers: []
    searches: []
    options: ["ndots:2"]

ingress:
  className: nginx
  annotations: {}
  rules:                          # a final * matches a prefix
    - https://shop.example.com/*?tls=shop-tls
    - http://status.example.com/healthz?svc=shop:80
gateway:                          # HTTPRoutes, from the same kind of rules
  parent: infra/public            # [NAMESPACE/]NAME[:LISTENER]
  rules: []

configmaps:
  envs: []                        # {name, files}: files of KEY=value lines
  files: []                       # {name, files}: [KEY=]PATH, globs and folders
  literals:                       # flat YAML files, then pairs over them
    - name: shop-flags
      files: []
      pairs: {CHECKOUT: "on"}
      labels: {}
      annotations: {}
secrets:                          # the same three lists, and a type
  files: []
  # - name: shop-tls
  #   type: kubernetes.io/tls
  #   files: [tls.crt=server.crt, tls.key=server.key]

resources: []                     # more objects: files, globs or folders
components: []                    # folders with a kustomize component
patches: []                       # as in kustomize
  # - path: patch.yml             # or patch: with the text itself
  #   target: {kind: Deployment}
  #   options: {allowNameChange: false}
