# These roles give no access to parents or children. `kinship generate rbac` prints what each policy needs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kinship
  namespace: kinship-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kinship
rules:
  # `patch` is for the finalizer.
  - apiGroups: [kinship.dev]
    resources: [linkagepolicies]
    verbs: [get, list, watch, patch]
  - apiGroups: [kinship.dev]
    resources: [linkagepolicies/status]
    verbs: [patch]
  # To notice kinds as they come and go.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  # The anchor needs this Namespace's UID.
  - apiGroups: ['']
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  # To notice a manifest for a linked child.
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [list, watch]
  # To learn how Argo CD tracks objects. If its settings do not say, that depends on the version in this image.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [argocd-cm]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [statefulsets]
    resourceNames: [argocd-application-controller]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kinship
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kinship
subjects:
  - kind: ServiceAccount
    name: kinship
    namespace: kinship-system
---
# Kubernetes keeps Events about a cluster-scoped object, such as a policy, in `default`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kinship-events
  namespace: default
rules:
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kinship-events
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kinship-events
subjects:
  - kind: ServiceAccount
    name: kinship
    namespace: kinship-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kinship-leader-election
  namespace: kinship-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kinship-leader-election
  namespace: kinship-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kinship-leader-election
subjects:
  - kind: ServiceAccount
    name: kinship
    namespace: kinship-system
---
# Kubernetes adds these rules to the built-in roles view, edit and admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kinship-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups: [kinship.dev]
    resources: [linkagepolicies, linkagepolicies/status, deletionprofiles]
    verbs: [get, list, watch]
