# Written by kubectl kustz render. Edit its input, and render again.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app: shop
  name: shop
spec:
  minAvailable: 2
  selector:
    matchLabels:
      app: shop
