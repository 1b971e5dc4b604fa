# Written by kubectl kustz render. Edit its input, and render again.
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: shop
  name: shop
spec:
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      containers:
      - args:
        - serve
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
        livenessProbe:
          httpGet:
            path: /healthz
            port: web
            scheme: HTTP
          periodSeconds: 20
        name: web
        ports:
        - containerPort: 8080
          name: web
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /ready
            port: web
            scheme: HTTP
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
      - args:
        - --config-path
        - /etc/envoy/envoy.yaml
        image: envoy:1.31
        name: proxy
        ports:
        - containerPort: 8000
          name: http
          protocol: TCP
        resources:
          limits:
            cpu: 200m
            memory: 64Mi
          requests:
            cpu: 50m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - mountPath: /etc/envoy/envoy.yaml
          name: shop-files
          subPath: envoy.yaml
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
