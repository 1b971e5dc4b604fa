# Written by kubectl kustz render. Edit its input, and render again.
apiVersion: v1
kind: Service
metadata:
  labels:
    app: shop
  name: shop
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: 8000
  selector:
    app: shop
  type: ClusterIP
