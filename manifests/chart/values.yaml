# The shipped policies, each with the RBAC that it needs. `auto` takes those whose operators the cluster serves. Helm
# then leaves alone a policy that you applied with kubectl. Argo CD takes it over, and prunes one whose operator's CRDs
# have gone. `helm template` knows only its --api-versions.
# A list of names from `kinship policies` takes exactly those, and may hold `auto` too. The controller then reports only
# operators that came after it started. Dropping one from the list withdraws its links. Uninstalling the chart leaves
# the policies and the links. For example:
#   policies: [zalando-postgres, clickhouse, velero]
policies: auto

# Your own policies with their RBAC and admission, as `kinship generate values POLICY...` prints them. A policy that
# is left out withdraws its links, so give each such file to every upgrade, or upgrade with --reset-then-reuse-values.
# Of two policies with one name, the later counts.
customPolicies: {}

# Report what the policies would change, and write to no child. Links that exist stay as they are.
audit: false

# The mode of single policies, Enforce or Audit, whatever `audit` says. The RBAC and admission follow it. For example:
#   modes: { velero: Audit }
modes: {}

# Watch, and be granted access to, only these namespaces. They must exist. Empty means all. Include an operator's own if
# a policy checks its version. Links in a namespace that you take out stay. Under Argo CD, name Crossplane's
# cluster-scoped composites in `rbac.extraRules`.
namespaces: []

# For crossplane: the API groups of your XRDs. Helm also finds the kinds that are defined when it runs. Argo CD cannot,
# so there rendering fails until you name the groups, or write `none`. `kinship doctor -o values` prints them. For example:
#   categoryGroups: [platform.example.com]
categoryGroups: []

# The labels by which Argo CD tracks, or [] where it tracks only by annotation. With `auto` they come from argocd-cm.
# Name them if Argo CD runs in another cluster. Name them for the admission policies too if Argo CD renders this chart:
# it cannot read argocd-cm then, and so they get app.kubernetes.io/instance and argocd.argoproj.io/instance. A custom
# label is then protected only by the controller, and under annotation tracking a selected object of a Helm release gets
# protection that the controller withdraws again, but for `keep`.
instanceLabels: auto

# OpenShift lets only those who may delete an object change its owners, so this grants `delete` on children.
openshift: false

# MutatingAdmissionPolicies that protect a child in the write that creates it. Needed under label tracking with
# automatic pruning. A policy in Audit has none.
admission:
  # true, false, or auto for wherever the cluster serves that API.
  enabled: auto
  # v1, v1beta1 or v1alpha1. Empty means the one that the cluster serves.
  apiVersion: ''

# A ValidatingAdmissionPolicy that lets Kinship's account change only its own metadata, and delete nothing.
# It needs Kubernetes 1.30.
confinement:
  enabled: true

# Refuses a deletion that would destroy stored data until a person confirms it. See docs/guard.md.
guard:
  enabled: false
  # Warn refuses nothing, and is for a trial.
  action: Deny
  # The guard may read the API groups that the cluster serves when the chart is rendered. Add later operators' here.
  apiGroups: []

rbac:
  create: true
  # Granted across the cluster, and as they are in Audit too. For example:
  #   extraRules:
  #     - apiGroups: [platform.example.com]
  #       resources: [xdatabases]
  #       verbs: [get, list, watch, patch]
  extraRules: []
  # Keep `patch` in Audit, so that links made earlier can still be withdrawn. Helm sees by itself when that is
  # needed; Argo CD, which renders the chart without a cluster, does not.
  patchInAudit: false

serviceAccount:
  create: true
  # Default: the release's full name.
  name: ''
  annotations: {}

# Splits the work. Each shard is a Deployment with its own Lease and PodDisruptionBudget, and needs `namespaces`,
# `policySelector` or both. It may also set `replicaCount` and `resources`. Together they must cover everything,
# once: the chart refuses only shards that obviously overlap, and a child that two match may be written twice. For example:
#   shards:
#     - name: databases
#       policySelector: kinship.dev/operator in (zalando-postgres, clickhouse)
#     - name: rest
#       policySelector: kinship.dev/operator notin (zalando-postgres, clickhouse)
shards: []

# A CronJob that runs `kinship doctor`, so that you notice a new operator before Argo CD prunes its children. It has an
# account of its own, which can list everything in the cluster, Secrets included, whatever `namespaces` says.
doctor:
  enabled: false
  schedule: '17 * * * *'
  # The risks that fail the Job, and so raise the alert KinshipDoctorFailing.
  failOn: [Prune, Delete]
  # Also fail if something cannot be read. Leave this off where Argo CD runs in another cluster, out of the Job's reach.
  strict: false
  # The findings that you accept, as `kinship doctor -o yaml` lists them.
  baseline: []
  # More flags of `kinship doctor`.
  extraArgs: []
  resources:
    requests:
      cpu: 50m
      memory: 128Mi
    limits:
      memory: 512Mi

# A release's chart names the release's image. With the chart from a clone, build the Dockerfile, and name it here.
image:
  repository: argocd-kinship
  # Default: the chart's appVersion.
  tag: ''
  digest: ''
  pullPolicy: ''
imagePullSecrets: []

# One leads, and the others stand by with a warm cache.
replicaCount: 2

# More flags of `kinship run`. For example:
#   extraArgs: [--concurrency=16]
extraArgs: []
extraEnv: []

# There is no CPU limit: throttling would delay lease renewals and links.
resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    memory: 256Mi

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# A constraint without a labelSelector gets that of its Deployment.
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
priorityClassName: ''
podDisruptionBudget:
  enabled: true

# The image names a numeric user. Naming one here too would clash with the range that OpenShift assigns.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

fullnameOverride: ''
commonLabels: {}
podLabels: {}
podAnnotations: {}

networkPolicy:
  enabled: false
  # Who may read the metrics, as NetworkPolicy peers. Empty means anyone.
  metricsFrom: []
  # Kinship talks only to the API server, which some clusters give by name.
  egress:
    - ports:
        - { protocol: TCP, port: 443 }
        - { protocol: TCP, port: 6443 }
    - ports:
        - { protocol: UDP, port: 53 }
        - { protocol: TCP, port: 53 }

# These two need the Prometheus Operator's CRDs. `labels` are for its selectors.
serviceMonitor:
  enabled: false
  labels: {}
  interval: ''
prometheusRule:
  enabled: false
  labels: {}
  # Where you serve docs/monitoring.md. It gives each alert a runbook_url.
  runbookUrl: ''
  # For a Prometheus that many clusters share: the values of the label `cluster` that must have Kinship. For example:
  #   clusters: [production, staging]
  clusters: []

# A ConfigMap for Grafana's sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: '1'
  annotations: {}
