# Two replicas on a PostgreSQL database of yours. Set the image and HEED_URL, and
# create the Secret first: see docs/operating.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: heed
  labels: {app.kubernetes.io/name: heed}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: heed}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: heed}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      # The Service named heed would otherwise add HEED_* variables of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: heed}
      containers:
        - name: heed
          image: registry.example.com/heed:VERSION
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - secretRef: {name: heed}
          env:
            - {name: HEED_URL, value: "https://heed.example.com"}
            # Named here so that a pod without them does not start: it would keep a
            # SQLite database, or an App, of its own.
            - name: HEED_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: heed, key: HEED_DATABASE_URL}
            - name: GITHUB_APP_INTEGRATION_ID
              valueFrom:
                secretKeyRef: {name: heed, key: GITHUB_APP_INTEGRATION_ID}
          startupProbe:
            # Five minutes for migrations.
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            preStop:
              # GitHub does not retry a delivery: listen until the Service has let go. Needs Kubernetes 1.30.
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - {name: data, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: heed
  labels: {app.kubernetes.io/name: heed}
spec:
  selector: {app.kubernetes.io/name: heed}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: heed
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: heed}
