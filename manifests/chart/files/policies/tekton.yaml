# Generated from policies/tekton.yaml by `npm run generate`.
- name: tekton
  spec:
    mode: Enforce
    parent:
      kinds:
        - Pipeline.tekton.dev
        - Task.tekton.dev
    rules:
      - name: pipeline-runs
        children:
          kinds:
            - PipelineRun.tekton.dev
        match:
          - expression: "{'kind': 'Pipeline', 'name': object.?spec.?pipelineRef.?name.orValue('')}"
        link: Tracking
        onGuardTaken: Merge
        health:
          ignore: true
      - name: task-runs
        children:
          kinds:
            - TaskRun.tekton.dev
          selector:
            matchExpressions:
              - key: tekton.dev/pipelineRun
                operator: DoesNotExist
        match:
          - expression: "{'kind': 'Task', 'name': object.?spec.?taskRef.?name.orValue('')}"
        link: Tracking
        onGuardTaken: Merge
        health:
          ignore: true
      - name: resolved-runs
        children:
          kinds:
            - PipelineRun.tekton.dev
            - TaskRun.tekton.dev
          where: object.?spec.?pipelineRef.?resolver.orValue('') == 'cluster' || object.?spec.?taskRef.?resolver.orValue('') == 'cluster'
        link: Protect
        onGuardTaken: Merge
        health:
          ignore: true
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - tekton.dev
        resources:
          - pipelines
          - tasks
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - tekton.dev
        resources:
          - pipelineruns
          - taskruns
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster: []
  admission:
    kinship-anchor.tekton.pipeline-runs:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - tekton.dev
            apiVersions:
              - "*"
            resources:
              - pipelineruns
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: names-a-parent
          expression: "[dyn({'kind': dyn('Pipeline'), 'name': object.?spec.?pipelineRef.?name.orValue('')})].exists(to, type(to) == string ? to != '' : (to.?name.orValue('') != '' && to.?kind.orValue('').lowerAscii() in ['', 'pipeline', 'task']))"
        - name: ownerless
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: not-written-by-kinship
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: [{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}]}]"
    kinship-anchor.tekton.task-runs:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - tekton.dev
            apiVersions:
              - "*"
            resources:
              - taskruns
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: tekton.dev/pipelineRun
              operator: DoesNotExist
      matchConditions:
        - name: selected
          expression: "!('tekton.dev/pipelineRun' in object.metadata.?labels.orValue({}))"
        - name: names-a-parent
          expression: "[dyn({'kind': dyn('Task'), 'name': object.?spec.?taskRef.?name.orValue('')})].exists(to, type(to) == string ? to != '' : (to.?name.orValue('') != '' && to.?kind.orValue('').lowerAscii() in ['', 'pipeline', 'task']))"
        - name: ownerless
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: not-written-by-kinship
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: [{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}]}]"
    kinship-anchor.tekton.resolved-runs:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - tekton.dev
            apiVersions:
              - "*"
            resources:
              - pipelineruns
              - taskruns
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: where
          expression: ((object.?spec.?pipelineRef.?resolver.orValue('') == 'cluster') || (object.?spec.?taskRef.?resolver.orValue('') == 'cluster'))
        - name: ownerless
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: not-written-by-kinship
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: [{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}]}]"
    kinship-renew.tekton:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - tekton.dev
            apiVersions:
              - "*"
            resources:
              - pipelineruns
              - taskruns
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: has-a-stale-anchor
          expression: object.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion == 'v1' && owner.kind == 'Namespace' && owner.name == 'kube-system' && !(owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)) && owner.uid != string(params.metadata.uid))
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: dyn(object.metadata.?ownerReferences.orValue([]).filter(owner, (owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)))) + dyn([{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}])}]"
