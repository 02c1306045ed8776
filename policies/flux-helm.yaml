# Symptom: Argo CD shows a HelmRelease with nothing under it. Under label tracking it prunes the release's objects if the
#   release has the Application's name, which most charts put in `app.kubernetes.io/instance`.
# Policy: draws them under the HelmRelease, and leaves deleting them to Helm. PVCs, Secrets and objects outside the
#   HelmRelease's namespace are guarded and shown at the top level; roles there take no annotations, and are only hidden
#   from pruning. Add the other kinds that your charts create.
# Read: Flux helm-controller 1.6.3.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: flux-helm
spec:
  parent:
    kinds: [HelmRelease.helm.toolkit.fluxcd.io]
  rules:
    # Data gets no owner, which would have it deleted when it is restored from YAML into another cluster.
    # Zalando's operator copies a postgresql's owners to its children, and replaces the StatefulSet when they change.
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim, Secret, postgresql.acid.zalan.do]
        selector:
          matchExpressions:
            - { key: helm.toolkit.fluxcd.io/name, operator: Exists }
      match:
        - label: { key: helm.toolkit.fluxcd.io/name, namespaceKey: helm.toolkit.fluxcd.io/namespace }
      link: Tracking
      crossNamespace: true

    - name: objects
      children:
        kinds:
          - Deployment.apps
          - StatefulSet.apps
          - DaemonSet.apps
          - CronJob.batch
          - Service
          - ServiceAccount
          - ConfigMap
          - Ingress.networking.k8s.io
          - NetworkPolicy.networking.k8s.io
          - PodDisruptionBudget.policy
          - HorizontalPodAutoscaler.autoscaling
          - Role.rbac.authorization.k8s.io
          - RoleBinding.rbac.authorization.k8s.io
          - ClusterRole.rbac.authorization.k8s.io
          - ClusterRoleBinding.rbac.authorization.k8s.io
        selector:
          matchExpressions:
            - { key: helm.toolkit.fluxcd.io/name, operator: Exists }
      match:
        - label: { key: helm.toolkit.fluxcd.io/name, namespaceKey: helm.toolkit.fluxcd.io/namespace }
      link: Owner
      crossNamespace: true
