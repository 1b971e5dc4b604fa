# Written by kubectl kustz render. Edit its input, and render again.
apiVersion: batch/v1
kind: CronJob
metadata:
  labels:
    app: shop
  name: shop-cleanup
spec:
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: shop-cleanup
        spec:
          containers:
          - args:
            - cleanup
            command:
            - shop
            env:
            - name: API_VERSION
              value: "1.10"
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: shop-db
            - name: DB_HOST
              value: db.shop-prod
            - name: DATABASE_URL
              value: postgres://shop:$(DB_PASSWORD)@$(DB_HOST)/shop
            - name: LOG_LEVEL
              value: warn
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            envFrom:
            - configMapRef:
                name: shop-flags
                optional: false
            image: registry.example.com/shop:2.0.0
            name: cleanup
            resources:
              limits:
                cpu: 500m
                memory: 512Mi
              requests:
                cpu: 100m
                memory: 512Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              readOnlyRootFilesystem: true
            volumeMounts:
            - mountPath: /etc/shop/app.toml
              name: shop-files
              subPath: app.toml
            - mountPath: /tmp
              name: scratch
          restartPolicy: OnFailure
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile:
              type: RuntimeDefault
          serviceAccountName: shop
          volumes:
          - configMap:
              name: shop-files
            name: shop-files
          - emptyDir: {}
            name: scratch
  schedule: 0 3 * * *
