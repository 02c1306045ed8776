# Symptom: kro sets no owners, so Argo CD shows an instance with nothing under it.
# Policy: draws its objects under it, and leaves deleting them, in order, to kro. PVCs, Secrets and objects outside the
#   instance's namespace are guarded and shown at the top level. Add the other kinds that your graphs create, and any API
#   group other than kro.run to the parent and to both selectors.
# Read: kro 0.9.3. The labels for an instance's group and kind are there from 0.8.2.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: kro
spec:
  parent:
    kinds: ['*.kro.run']
  rules:
    # Data gets no owner, which would have it deleted when it is restored from YAML into another cluster.
    # Zalando's operator copies a postgresql's owners to its children, and replaces the StatefulSet when they change.
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim, Secret, postgresql.acid.zalan.do]
        selector:
          matchExpressions:
            - { key: kro.run/instance-group, operator: In, values: [kro.run] }
      match:
        - label:
            { key: kro.run/instance-name, namespaceKey: kro.run/instance-namespace, kindKey: kro.run/instance-kind }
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
            - { key: kro.run/instance-group, operator: In, values: [kro.run] }
      match:
        - label:
            { key: kro.run/instance-name, namespaceKey: kro.run/instance-namespace, kindKey: kro.run/instance-kind }
      link: Owner
      crossNamespace: true
