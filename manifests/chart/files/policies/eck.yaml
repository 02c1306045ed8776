# Generated from policies/eck.yaml by `npm run generate`.
- name: eck
  spec:
    mode: Enforce
    parent:
      kinds:
        - Elasticsearch.elasticsearch.k8s.elastic.co
        - Kibana.kibana.k8s.elastic.co
        - ApmServer.apm.k8s.elastic.co
        - EnterpriseSearch.enterprisesearch.k8s.elastic.co
        - Agent.agent.k8s.elastic.co
        - Logstash.logstash.k8s.elastic.co
        - ElasticMapsServer.maps.k8s.elastic.co
    rules:
      - name: secrets
        children:
          kinds:
            - Secret
          selector:
            matchExpressions:
              - key: eck.k8s.elastic.co/owner-kind
                operator: In
                values:
                  - Elasticsearch
                  - Kibana
                  - ApmServer
                  - EnterpriseSearch
                  - Agent
                  - Logstash
                  - ElasticMapsServer
        match:
          - label:
              key: eck.k8s.elastic.co/owner-name
              namespaceKey: eck.k8s.elastic.co/owner-namespace
              kindKey: eck.k8s.elastic.co/owner-kind
        link: Tracking
        recreated: Expected
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - agent.k8s.elastic.co
        resources:
          - agents
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apm.k8s.elastic.co
        resources:
          - apmservers
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - elasticsearch.k8s.elastic.co
        resources:
          - elasticsearches
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - enterprisesearch.k8s.elastic.co
        resources:
          - enterprisesearches
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - kibana.k8s.elastic.co
        resources:
          - kibanas
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - logstash.k8s.elastic.co
        resources:
          - logstashes
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - maps.k8s.elastic.co
        resources:
          - elasticmapsservers
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - secrets
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster: []
  admission:
    kinship-anchor.eck.secrets:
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
              - secrets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: eck.k8s.elastic.co/owner-kind
              operator: In
              values:
                - Elasticsearch
                - Kibana
                - ApmServer
                - EnterpriseSearch
                - Agent
                - Logstash
                - ElasticMapsServer
      matchConditions:
        - name: selected
          expression: ('eck.k8s.elastic.co/owner-kind' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['eck.k8s.elastic.co/owner-kind'] in ['Elasticsearch', 'Kibana', 'ApmServer', 'EnterpriseSearch', 'Agent', 'Logstash', 'ElasticMapsServer'])
        - name: names-a-parent
          expression: (object.metadata.?labels[?'eck.k8s.elastic.co/owner-name'].orValue('') != '' && object.metadata.?labels[?'eck.k8s.elastic.co/owner-kind'].orValue('').lowerAscii() in ['', 'elasticsearch', 'kibana', 'apmserver', 'enterprisesearch', 'agent', 'logstash', 'elasticmapsserver'])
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
    kinship-renew.eck:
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
              - secrets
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
