# Symptom: Argo CD shows a postgresql with nothing under it, and lists its StatefulSet, Services and Secrets as orphans.
# Policy: with an operator up to 1.12, draws them under the postgresql, and the Secrets at the top level. From 1.13 the
#   operator replaces a StatefulSet or PodDisruptionBudget that gains a foreign owner or annotation, so with a later or an
#   unknown one only Services and Secrets are shown, at the top level. To show the rest there, set the operator's
#   `ignored_annotations` as `kinship doctor` prints it; see the last rule. Endpoints and Patroni's ConfigMaps hold the
#   leader lock, and are never touched. The PVCs of a StatefulSet that is not shown get the guards only if they are exposed.
# Read: Zalando postgres-operator 1.6.2 to 2.0.1.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: zalando-postgres
spec:
  parent:
    kinds: [postgresql.acid.zalan.do]
  rules:
    - name: nested-up-to-1-12
      children:
        kinds: [StatefulSet.apps, Deployment.apps, CronJob.batch, PodDisruptionBudget.policy, Service]
        selector:
          matchExpressions:
            - { key: application, operator: In, values: [spilo, spilo-logical-backup, db-connection-pooler] }
      # A release up to 1.12, from any registry. Two unrelated operators have the same image name.
      requires: &old
        kinds: [Deployment.apps]
        where: >-
          object.spec.template.spec.containers.exists(c,
            c.?image.orValue('').matches('(^|/|zalando-)postgres-operator:v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
            && !c.image.matches('(^|/)(crunchydata|movetokube)/'))
      # Any other: a later release, `latest`, a bare digest, or a build from Git after 1.12 (v1.12.2-31-g1a2b3c4).
      unless: &other
        kinds: [Deployment.apps]
        where: >-
          object.spec.template.spec.containers.exists(c,
            (c.name == 'postgres-operator' || c.?image.orValue('').matches('postgres-operator(-debug)?([:@][^/]*)?$'))
            && !c.?image.orValue('').matches('(^|/)(crunchydata|movetokube)/')
            && (!c.?image.orValue('').matches(':v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
              || c.image.matches(':v?1[.]12[.][0-9]+-[0-9]+-g')))
      match:
        - label: { key: cluster-name }
      link: Owner

    # The operator's labels are configurable. Where they differ, its Events still name the StatefulSet and the Services.
    - name: nested-stateful-set-by-event
      children:
        kinds: [StatefulSet.apps]
      requires: *old
      unless: *other
      match:
        - event: { reason: StatefulSet, pattern: '^Statefulset "(?P<namespace>[^/"]+)/(?P<name>[^"]+)" has been' }
      link: Owner

    - name: nested-service-by-event
      children:
        kinds: [Service]
      requires: *old
      unless: *other
      match: &serviceEvent
        - event: { reason: Services, pattern: '^The service "(?P<namespace>[^/"]+)/(?P<name>[^"]+)" for role' }
      link: Owner

    - name: volumes-up-to-1-12
      children: &volumes
        kinds: [PersistentVolumeClaim]
        selector:
          matchLabels: { application: spilo }
      requires: *old
      unless: *other
      match:
        - label: { key: cluster-name }
      link: Tracking

    # Argo CD draws a PVC only under its StatefulSet, which is an orphan here. A tracking-id would take the PVC out of the
    # orphan list and show it nowhere. So it gets only the guards, and only if it inherits tracking metadata.
    - name: volumes
      children: *volumes
      match:
        - label: { key: cluster-name }
      link: Protect
      onGuardTaken: Merge

    - name: top-level
      children:
        kinds: [Service, Secret]
        selector:
          matchExpressions:
            - { key: application, operator: In, values: [spilo, db-connection-pooler] }
        # Not `<namespace>.<user>.<cluster>.credentials…`, which is for a cluster in some other namespace.
        where: >-
          !(object.metadata.name.startsWith(object.metadata.namespace + '.')
            && object.metadata.name.matches('^([^.]+[.]){3}credentials[.]postgresql[.]'))
      match:
        - label: { key: cluster-name }
      link: Tracking

    - name: top-level-service-by-event
      children:
        kinds: [Service]
      match: *serviceEvent
      link: Tracking

    # Is on once `ignored_annotations` has the six keys below in every configuration of the operator. The operator reads
    # that only when it starts: restart it before Kinship sees the change, or it replaces the StatefulSet once.
    - name: top-level-where-ignored
      children:
        kinds: [StatefulSet.apps, PodDisruptionBudget.policy]
        selector:
          matchLabels: { application: spilo }
        # Where these are inherited from the postgresql, Kinship would also write `keep`, which the operator does not ignore.
        where: >-
          object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('')
            in ['', 'Prune=false,Delete=false', 'Prune=false,Delete=false,SetBy=kinship']
          && object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('')
            in ['', 'IgnoreExtraneous', 'IgnoreExtraneous,SetBy=kinship']
      requires:
        kinds: [OperatorConfiguration.acid.zalan.do, ConfigMap]
        where: >-
          object.kind == 'OperatorConfiguration' || object.?data.?ignored_annotations.hasValue()
      unless:
        kinds: [OperatorConfiguration.acid.zalan.do, ConfigMap]
        where: >-
          (object.kind == 'OperatorConfiguration' || object.?data.?ignored_annotations.hasValue()
            || object.?data.?cluster_name_label.hasValue() || object.metadata.name == 'postgres-operator')
          && !['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'argocd.argoproj.io/sync-options',
               'argocd.argoproj.io/compare-options', 'argocd.argoproj.io/hook', 'kinship.dev/link'
            ].all(key, key in object.?configuration.?kubernetes.?ignored_annotations.orValue([])
              || key in object.?data.?ignored_annotations.orValue('').split(','))
      match:
        - label: { key: cluster-name }
      link: Tracking
