apiVersion: apps/v1
kind: Deployment
metadata:
  name: kinship
  namespace: kinship-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: kinship
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kinship
    spec:
      serviceAccountName: kinship
      # A Service named kinship would otherwise set KINSHIP_* variables, which are read as flags.
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      # The image names a numeric user. Naming one here too would clash with the range that OpenShift assigns.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: kinship
      containers:
        - name: kinship
          # Point this at your registry with Kustomize's `images`.
          image: argocd-kinship:0.3.0
          args: [run, --leader-elect]
          ports:
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 10
            timeoutSeconds: 5
          # There is no CPU limit: throttling would delay lease renewals and links.
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
