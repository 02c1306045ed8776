# Generated from policies/victoriametrics.yaml by `npm run generate`.
- name: victoriametrics
  spec:
    mode: Enforce
    parent:
      kinds:
        - VMSingle.operator.victoriametrics.com
        - VMCluster.operator.victoriametrics.com
        - VMAgent.operator.victoriametrics.com
        - VMAlertmanager.operator.victoriametrics.com
    rules:
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
          selector:
            matchLabels:
              managed-by: vm-operator
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values:
                  - vmsingle
                  - vmagent
                  - vmalertmanager
        match:
          - label:
              key: app.kubernetes.io/instance
              kindKey: app.kubernetes.io/name
        link: Tracking
      - name: cluster-volumes
        children:
          kinds:
            - PersistentVolumeClaim
          selector:
            matchLabels:
              managed-by: vm-operator
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values:
                  - vmstorage
                  - vmselect
              - key: app.kubernetes.io/instance
                operator: Exists
        match:
          - expression: "{'kind': 'VMCluster', 'name': object.metadata.labels['app.kubernetes.io/instance']}"
        link: Tracking
      - name: roles
        children:
          kinds:
            - ClusterRole.rbac.authorization.k8s.io
            - ClusterRoleBinding.rbac.authorization.k8s.io
          selector:
            matchLabels:
              managed-by: vm-operator
        link: Protect
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - operator.victoriametrics.com
        resources:
          - vmagents
          - vmalertmanagers
          - vmclusters
          - vmsingles
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster:
      - apiGroups:
          - rbac.authorization.k8s.io
        resources:
          - clusterrolebindings
          - clusterroles
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
  admission:
    kinship-anchor.victoriametrics.volumes:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - ""
            apiVersions:
              - "*"
            resources:
              - persistentvolumeclaims
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: managed-by
              operator: In
              values:
                - vm-operator
            - key: app.kubernetes.io/name
              operator: In
              values:
                - vmsingle
                - vmagent
                - vmalertmanager
      matchConditions:
        - name: selected
          expression: (('managed-by' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['managed-by'] in ['vm-operator']) && ('app.kubernetes.io/name' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['app.kubernetes.io/name'] in ['vmsingle', 'vmagent', 'vmalertmanager']))
        - name: names-a-parent
          expression: (object.metadata.?labels[?'app.kubernetes.io/instance'].orValue('') != '' && object.metadata.?labels[?'app.kubernetes.io/name'].orValue('').lowerAscii() in ['', 'vmsingle', 'vmcluster', 'vmagent', 'vmalertmanager'])
        - name: ownerless
        - name: not-written-by-argocd
        - name: not-written-by-kinship
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: may-change-owners
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: [{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}]}]"
    kinship-anchor.victoriametrics.cluster-volumes:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - ""
            apiVersions:
              - "*"
            resources:
              - persistentvolumeclaims
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: managed-by
              operator: In
              values:
                - vm-operator
            - key: app.kubernetes.io/name
              operator: In
              values:
                - vmstorage
                - vmselect
            - key: app.kubernetes.io/instance
              operator: Exists
      matchConditions:
        - name: selected
          expression: (('managed-by' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['managed-by'] in ['vm-operator']) && ('app.kubernetes.io/name' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['app.kubernetes.io/name'] in ['vmstorage', 'vmselect']) && 'app.kubernetes.io/instance' in object.metadata.?labels.orValue({}))
        - name: names-a-parent
          expression: "[dyn({'kind': dyn('VMCluster'), 'name': object.metadata.?labels.orValue({})['app.kubernetes.io/instance']})].exists(to, type(to) == string ? to != '' : (to.?name.orValue('') != '' && ((to.?kind.orValue('').lowerAscii() in ['', 'vmsingle'] && (to.?apiVersion.orValue('') == '' ? to.?group.orValue(to.?apiGroup.orValue('*')) : to.apiVersion.contains('/') ? to.apiVersion.split('/')[0] : '') in ['*', 'operator.victoriametrics.com']) || (to.?kind.orValue('').lowerAscii() in ['', 'vmcluster'] && (to.?apiVersion.orValue('') == '' ? to.?group.orValue(to.?apiGroup.orValue('*')) : to.apiVersion.contains('/') ? to.apiVersion.split('/')[0] : '') in ['*', 'operator.victoriametrics.com']) || (to.?kind.orValue('').lowerAscii() in ['', 'vmagent'] && (to.?apiVersion.orValue('') == '' ? to.?group.orValue(to.?apiGroup.orValue('*')) : to.apiVersion.contains('/') ? to.apiVersion.split('/')[0] : '') in ['*', 'operator.victoriametrics.com']) || (to.?kind.orValue('').lowerAscii() in ['', 'vmalertmanager'] && (to.?apiVersion.orValue('') == '' ? to.?group.orValue(to.?apiGroup.orValue('*')) : to.apiVersion.contains('/') ? to.apiVersion.split('/')[0] : '') in ['*', 'operator.victoriametrics.com']))))"
        - name: ownerless
        - name: not-written-by-argocd
        - name: not-written-by-kinship
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: may-change-owners
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: [{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}]}]"
    kinship-anchor.victoriametrics.roles:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - rbac.authorization.k8s.io
            apiVersions:
              - "*"
            resources:
              - clusterrolebindings
              - clusterroles
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: managed-by
              operator: In
              values:
                - vm-operator
      matchConditions:
        - name: selected
          expression: ('managed-by' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['managed-by'] in ['vm-operator'])
        - name: ownerless
        - name: not-written-by-argocd
        - name: not-written-by-kinship
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: may-change-owners
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: [{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}]}]"
    kinship-renew.victoriametrics:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - ""
            apiVersions:
              - "*"
            resources:
              - persistentvolumeclaims
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - rbac.authorization.k8s.io
            apiVersions:
              - "*"
            resources:
              - clusterrolebindings
              - clusterroles
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: has-a-stale-anchor
          expression: object.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion == 'v1' && owner.kind == 'Namespace' && owner.name == 'kube-system' && !(owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)) && owner.uid != string(params.metadata.uid))
        - name: may-change-owners
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: dyn(object.metadata.?ownerReferences.orValue([]).filter(owner, (owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)))) + dyn([{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}])}]"
- name: victoriametrics-converted
  spec:
    mode: Enforce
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
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('victoriametrics[/-]operator:v?0[.]([0-9]|[1-5][0-9]|6[0-8])[.]')
              || c.?env.orValue([]).exists(e, e.?name.orValue('') == 'VM_ENABLEDPROMETHEUSCONVERTEROWNERREFERENCES'
                && e.?value.orValue('') in ['true', 'True', 'TRUE', 't', 'T', '1']))
        match:
          - parentField:
              expression: |-
                {'name': object.metadata.name, 'kind': {
                  'ServiceMonitor': 'VMServiceScrape', 'PodMonitor': 'VMPodScrape', 'PrometheusRule': 'VMRule',
                  'Probe': 'VMProbe', 'ScrapeConfig': 'VMScrapeConfig', 'AlertmanagerConfig': 'VMAlertmanagerConfig'
                }[object.kind]}
        link: Owner
  gated: true
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - apps
        resources:
          - deployments
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - monitoring.coreos.com
        resources:
          - alertmanagerconfigs
          - podmonitors
          - probes
          - prometheusrules
          - scrapeconfigs
          - servicemonitors
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - operator.victoriametrics.com
        resources:
          - vmalertmanagerconfigs
          - vmpodscrapes
          - vmprobes
          - vmrules
          - vmscrapeconfigs
          - vmservicescrapes
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster: []
  admission:
    kinship-renew.victoriametrics-converted:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - operator.victoriametrics.com
            apiVersions:
              - "*"
            resources:
              - vmalertmanagerconfigs
              - vmpodscrapes
              - vmprobes
              - vmrules
              - vmscrapeconfigs
              - vmservicescrapes
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: has-a-stale-anchor
          expression: object.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion == 'v1' && owner.kind == 'Namespace' && owner.name == 'kube-system' && !(owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)) && owner.uid != string(params.metadata.uid))
        - name: may-change-owners
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: dyn(object.metadata.?ownerReferences.orValue([]).filter(owner, (owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)))) + dyn([{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}])}]"
