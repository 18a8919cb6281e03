apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: main
          image: registry.example.test/web:1
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet: {path: /healthz, port: 8080}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  selector: {app: web}
  ports:
    - {port: 80, targetPort: 8080}
---
apiVersion: v1
kind: Pod
metadata: {name: cache, namespace: shop}
spec:
  containers:
    - {name: main, image: registry.example.test/cache:1}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
---
# Deprecated in 1.33.
apiVersion: v1
kind: Endpoints
metadata: {name: elsewhere, namespace: shop}
---
apiVersion: v1
kind: Service
metadata: {name: elsewhere, namespace: shop}
spec: {clusterIP: None}
---
# A controller manager that starts deletes the Endpoints that have no Service.
apiVersion: v1
kind: Endpoints
metadata: {name: stray, namespace: shop}
