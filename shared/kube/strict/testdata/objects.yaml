# Objects that the API server accepts. The tests break them one field at a time.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                ratio: {type: number}
                paused: {type: boolean}
                port: {x-kubernetes-int-or-string: true}
                labels: {type: object, additionalProperties: {type: string}}
                loose: {type: object, additionalProperties: true}
                raw: {x-kubernetes-preserve-unknown-fields: true}
                gaps: {type: array, items: {type: string, nullable: true}}
                parts:
                  type: array
                  items: {type: object, properties: {name: {type: string}}}
                open:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    closed: {type: object, properties: {name: {type: string}}}
                openList:
                  type: array
                  x-kubernetes-preserve-unknown-fields: true
                  items: {type: object, properties: {name: {type: string}}}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: shop, labels: {app: shop}}
spec:
  size: 2
  ratio: 0.5
  paused: false
  port: http
  labels: {app: shop}
  loose: {mode: quick}
  raw: {any: [thing]}
  gaps: [one]
  parts: [{name: wheel}]
  open: {other: 1, closed: {name: door}}
  openList: [{name: one, other: 2}]
  template: {apiVersion: v1, kind: Pod, metadata: {labels: {app: shop}}, spec: {any: thing}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, annotations: {team: web}}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxSurge: 25%}}
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      nodeSelector: {disk: ssd}
      tolerations: [{key: gpu, effect: NoExecute, tolerationSeconds: 60}]
      volumes: [{name: cache, emptyDir: {sizeLimit: 1Gi}}]
      containers:
        - name: web
          image: shop:1
          args: [serve]
          env: [{name: MODE, value: quick}]
          resources: {limits: {memory: 1Gi}}
          securityContext: {runAsNonRoot: true}
          livenessProbe: {httpGet: {port: 8080}}
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
data: {user: c2hvcA==}
stringData: {mode: quick}
---
apiVersion: v1
kind: Service
metadata: {name: shop, creationTimestamp: "2024-01-02T03:04:05Z"}
spec: {ports: [{port: 80, targetPort: http}]}
