# Symptom: objects converted from Prometheus kinds get their source's labels and annotations, so Argo CD prunes them, or
#   deletes them with the Application. Under label tracking it also prunes the ClusterRoles and retained PVCs of a resource
#   that has the Application's name.
# Policy: draws a converted object under its source (the operator would strip guards from it), guards the PVCs, and hides
#   the roles, which take no annotations, from pruning. Before 0.69 the operator strips owners from converted objects too, so
#   they are left alone: set its VM_ENABLEDPROMETHEUSCONVERTEROWNERREFERENCES instead. That setting switches the rule off.
#   An image of unknown version counts as new enough, since the worst that an old one does is to remove a link.
# Read: VictoriaMetrics operator 0.60.0 to 0.74.1.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: victoriametrics
spec:
  parent:
    kinds:
      - VMSingle.operator.victoriametrics.com
      - VMCluster.operator.victoriametrics.com
      - VMAgent.operator.victoriametrics.com
      - VMAlertmanager.operator.victoriametrics.com
  rules:
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim]
        selector:
          matchLabels: { managed-by: vm-operator }
          matchExpressions:
            - { key: app.kubernetes.io/name, operator: In, values: [vmsingle, vmagent, vmalertmanager] }
      match:
        - label: { key: app.kubernetes.io/instance, kindKey: app.kubernetes.io/name }
      link: Tracking

    - name: cluster-volumes
      children:
        kinds: [PersistentVolumeClaim]
        selector:
          matchLabels: { managed-by: vm-operator }
          matchExpressions:
            - { key: app.kubernetes.io/name, operator: In, values: [vmstorage, vmselect] }
            - { key: app.kubernetes.io/instance, operator: Exists }
      match:
        - expression: "{'kind': 'VMCluster', 'name': object.metadata.labels['app.kubernetes.io/instance']}"
      link: Tracking

    - name: roles
      children:
        kinds: [ClusterRole.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io]
        selector:
          matchLabels: { managed-by: vm-operator }
      link: Protect
---
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: victoriametrics-converted
spec:
  parent:
    kinds:
      - ServiceMonitor.monitoring.coreos.com
      - PodMonitor.monitoring.coreos.com
      - PrometheusRule.monitoring.coreos.com
      - Probe.monitoring.coreos.com
      - ScrapeConfig.monitoring.coreos.com
      - AlertmanagerConfig.monitoring.coreos.com
  rules:
    - name: converted
      children:
        kinds:
          - VMServiceScrape.operator.victoriametrics.com
          - VMPodScrape.operator.victoriametrics.com
          - VMRule.operator.victoriametrics.com
          - VMProbe.operator.victoriametrics.com
          - VMScrapeConfig.operator.victoriametrics.com
          - VMAlertmanagerConfig.operator.victoriametrics.com
      # An operator that is too old, or that is told to own them. It would take Kinship's reference for its own.
      unless:
        kinds: [Deployment.apps]
        where: >-
          object.spec.template.spec.containers.exists(c,
            c.?image.orValue('').matches('victoriametrics[/-]operator:v?0[.]([0-9]|[1-5][0-9]|6[0-8])[.]')
            || c.?env.orValue([]).exists(e, e.?name.orValue('') == 'VM_ENABLEDPROMETHEUSCONVERTEROWNERREFERENCES'
              && e.?value.orValue('') in ['true', 'True', 'TRUE', 't', 'T', '1']))
      # Nothing marks a converted object, so it counts as one only while a source of the matching kind has its name.
      match:
        - parentField:
            expression: >-
              {'name': object.metadata.name, 'kind': {
                'ServiceMonitor': 'VMServiceScrape', 'PodMonitor': 'VMPodScrape', 'PrometheusRule': 'VMRule',
                'Probe': 'VMProbe', 'ScrapeConfig': 'VMScrapeConfig', 'AlertmanagerConfig': 'VMAlertmanagerConfig'
              }[object.kind]}
      link: Owner
