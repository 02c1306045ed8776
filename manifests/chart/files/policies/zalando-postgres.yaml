# Generated from policies/zalando-postgres.yaml by `npm run generate`.
- name: zalando-postgres
  spec:
    mode: Enforce
    parent:
      kinds:
        - postgresql.acid.zalan.do
    rules:
      - name: nested-up-to-1-12
        children:
          kinds:
            - StatefulSet.apps
            - Deployment.apps
            - CronJob.batch
            - PodDisruptionBudget.policy
            - Service
          selector:
            matchExpressions:
              - key: application
                operator: In
                values:
                  - spilo
                  - spilo-logical-backup
                  - db-connection-pooler
        requires:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('(^|/|zalando-)postgres-operator:v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
              && !c.image.matches('(^|/)(crunchydata|movetokube)/'))
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              (c.name == 'postgres-operator' || c.?image.orValue('').matches('postgres-operator(-debug)?([:@][^/]*)?$'))
              && !c.?image.orValue('').matches('(^|/)(crunchydata|movetokube)/')
              && (!c.?image.orValue('').matches(':v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
                || c.image.matches(':v?1[.]12[.][0-9]+-[0-9]+-g')))
        match:
          - label:
              key: cluster-name
        link: Owner
      - name: nested-stateful-set-by-event
        children:
          kinds:
            - StatefulSet.apps
        requires:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('(^|/|zalando-)postgres-operator:v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
              && !c.image.matches('(^|/)(crunchydata|movetokube)/'))
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              (c.name == 'postgres-operator' || c.?image.orValue('').matches('postgres-operator(-debug)?([:@][^/]*)?$'))
              && !c.?image.orValue('').matches('(^|/)(crunchydata|movetokube)/')
              && (!c.?image.orValue('').matches(':v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
                || c.image.matches(':v?1[.]12[.][0-9]+-[0-9]+-g')))
        match:
          - event:
              reason: StatefulSet
              pattern: ^Statefulset "(?P<namespace>[^/"]+)/(?P<name>[^"]+)" has been
        link: Owner
      - name: nested-service-by-event
        children:
          kinds:
            - Service
        requires:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('(^|/|zalando-)postgres-operator:v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
              && !c.image.matches('(^|/)(crunchydata|movetokube)/'))
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              (c.name == 'postgres-operator' || c.?image.orValue('').matches('postgres-operator(-debug)?([:@][^/]*)?$'))
              && !c.?image.orValue('').matches('(^|/)(crunchydata|movetokube)/')
              && (!c.?image.orValue('').matches(':v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
                || c.image.matches(':v?1[.]12[.][0-9]+-[0-9]+-g')))
        match:
          - event:
              reason: Services
              pattern: ^The service "(?P<namespace>[^/"]+)/(?P<name>[^"]+)" for role
        link: Owner
      - name: volumes-up-to-1-12
        children:
          kinds:
            - PersistentVolumeClaim
          selector:
            matchLabels:
              application: spilo
        requires:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('(^|/|zalando-)postgres-operator:v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
              && !c.image.matches('(^|/)(crunchydata|movetokube)/'))
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              (c.name == 'postgres-operator' || c.?image.orValue('').matches('postgres-operator(-debug)?([:@][^/]*)?$'))
              && !c.?image.orValue('').matches('(^|/)(crunchydata|movetokube)/')
              && (!c.?image.orValue('').matches(':v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
                || c.image.matches(':v?1[.]12[.][0-9]+-[0-9]+-g')))
        match:
          - label:
              key: cluster-name
        link: Tracking
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
          selector:
            matchLabels:
              application: spilo
        match:
          - label:
              key: cluster-name
        link: Protect
        onGuardTaken: Merge
      - name: top-level
        children:
          kinds:
            - Service
            - Secret
          selector:
            matchExpressions:
              - key: application
                operator: In
                values:
                  - spilo
                  - db-connection-pooler
          where: |-
            !(object.metadata.name.startsWith(object.metadata.namespace + '.')
              && object.metadata.name.matches('^([^.]+[.]){3}credentials[.]postgresql[.]'))
        match:
          - label:
              key: cluster-name
        link: Tracking
      - name: top-level-service-by-event
        children:
          kinds:
            - Service
        match:
          - event:
              reason: Services
              pattern: ^The service "(?P<namespace>[^/"]+)/(?P<name>[^"]+)" for role
        link: Tracking
      - name: top-level-where-ignored
        children:
          kinds:
            - StatefulSet.apps
            - PodDisruptionBudget.policy
          selector:
            matchLabels:
              application: spilo
          where: |-
            object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('')
              in ['', 'Prune=false,Delete=false', 'Prune=false,Delete=false,SetBy=kinship']
            && object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('')
              in ['', 'IgnoreExtraneous', 'IgnoreExtraneous,SetBy=kinship']
        requires:
          kinds:
            - OperatorConfiguration.acid.zalan.do
            - ConfigMap
          where: object.kind == 'OperatorConfiguration' || object.?data.?ignored_annotations.hasValue()
        unless:
          kinds:
            - OperatorConfiguration.acid.zalan.do
            - ConfigMap
          where: |-
            (object.kind == 'OperatorConfiguration' || object.?data.?ignored_annotations.hasValue()
              || object.?data.?cluster_name_label.hasValue() || object.metadata.name == 'postgres-operator')
            && !['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'argocd.argoproj.io/sync-options',
                 'argocd.argoproj.io/compare-options', 'argocd.argoproj.io/hook', 'kinship.dev/link'
              ].all(key, key in object.?configuration.?kubernetes.?ignored_annotations.orValue([])
                || key in object.?data.?ignored_annotations.orValue('').split(','))
        match:
          - label:
              key: cluster-name
        link: Tracking
  gated: true
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - ""
        resources:
          - configmaps
          - events
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - acid.zalan.do
        resources:
          - operatorconfigurations
          - postgresqls
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
          - secrets
          - services
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - apps
        resources:
          - deployments
          - statefulsets
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - batch
        resources:
          - cronjobs
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster: []
  admission:
    kinship-anchor.zalando-postgres.volumes:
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
            - key: application
              operator: In
              values:
                - spilo
      matchConditions:
        - name: selected
          expression: ('application' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['application'] in ['spilo'])
        - name: names-a-parent
          expression: object.metadata.?labels[?'cluster-name'].orValue('') != ''
        - name: ownerless
        - name: not-written-by-argocd
        - name: not-written-by-kinship
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: mergeable
          expression: "([object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').split(',').map(option, option.trim()).map(option, option.split('=')[0])].all(names, [object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '').all(guard, !(guard.split('=')[0] in names))) && [object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').split(',').map(option, option.trim()).map(option, option.split('=')[0])].all(names, [object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').matches('(^|,)\\\\s*IgnoreExtraneous\\\\s*(,|$)') ? '' : 'IgnoreExtraneous'].filter(guard, guard != '').all(guard, !(guard.split('=')[0] in names))))"
      variables:
        - name: escapes
          expression: "{'\"': '\\\\\"', '\\\\': '\\\\\\\\', '\\U00000000': '\\\\u0000', '\\U00000001': '\\\\u0001', '\\U00000002': '\\\\u0002', '\\U00000003': '\\\\u0003', '\\U00000004': '\\\\u0004', '\\U00000005': '\\\\u0005', '\\U00000006': '\\\\u0006', '\\U00000007': '\\\\u0007', '\\U00000008': '\\\\b', '\\U00000009': '\\\\t', '\\U0000000a': '\\\\n', '\\U0000000b': '\\\\u000b', '\\U0000000c': '\\\\f', '\\U0000000d': '\\\\r', '\\U0000000e': '\\\\u000e', '\\U0000000f': '\\\\u000f', '\\U00000010': '\\\\u0010', '\\U00000011': '\\\\u0011', '\\U00000012': '\\\\u0012', '\\U00000013': '\\\\u0013', '\\U00000014': '\\\\u0014', '\\U00000015': '\\\\u0015', '\\U00000016': '\\\\u0016', '\\U00000017': '\\\\u0017', '\\U00000018': '\\\\u0018', '\\U00000019': '\\\\u0019', '\\U0000001a': '\\\\u001a', '\\U0000001b': '\\\\u001b', '\\U0000001c': '\\\\u001c', '\\U0000001d': '\\\\u001d', '\\U0000001e': '\\\\u001e', '\\U0000001f': '\\\\u001f'}"
        - name: earlier
          expression: "((object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '') != '' || request.operation == 'CREATE' || (!('argocd.argoproj.io/tracking-id' in object.metadata.?annotations.orValue({})) && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":'))) ? (object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '') : (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '')"
        - name: format
          expression: "variables.earlier == '' ? '\"format\":2' : variables.earlier.find('\"format\":[0-9]+')"
        - name: values
          expression: "{'argocd.argoproj.io/sync-options': size([object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '')) == 0 ? '' : [string(object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('')), [object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '').join(','), variables.format == '' ? '' : 'SetBy=kinship'].filter(member, member != '').join(','), 'argocd.argoproj.io/compare-options': size([object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').matches('(^|,)\\\\s*IgnoreExtraneous\\\\s*(,|$)') ? '' : 'IgnoreExtraneous'].filter(guard, guard != '')) == 0 ? '' : [string(object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('')), [object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').matches('(^|,)\\\\s*IgnoreExtraneous\\\\s*(,|$)') ? '' : 'IgnoreExtraneous'].filter(guard, guard != '').join(','), variables.format == '' ? '' : 'SetBy=kinship'].filter(member, member != '').join(','), 'helm.sh/resource-policy': false ? 'keep' : '', 'argocd.argoproj.io/hook': ((!('argocd.argoproj.io/hook' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in object.metadata.?annotations.orValue({}))) && (object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue('')))) ? 'Set by Kinship. Remove this annotation from a manifest or Argo CD never applies it.' : ''}"
        - name: changed
          expression: variables.values.filter(key, variables.values[key] != '')
        - name: record
          expression: "['{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"', variables.format, '\"policy\":\"zalando-postgres\"', variables.earlier.find('\"parent\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.find('\"eventUid\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), '\"wrote\":[' + ['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'argocd.argoproj.io/sync-options', 'argocd.argoproj.io/compare-options', 'argocd.argoproj.io/hook', 'helm.sh/resource-policy', 'argocd.argoproj.io/ignore-healthcheck', 'argocd.argoproj.io/ignore-restart-policy'].filter(key, key in variables.changed || variables.earlier.contains('\"' + key + '\"')).map(key, '\"' + key + '\"').join(',') + ']', variables.earlier.find('\"trackingId\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), '\"originals\":{' + [('argocd.argoproj.io/sync-options' in variables.changed ? ('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/sync-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/sync-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"')), ('argocd.argoproj.io/compare-options' in variables.changed ? ('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/compare-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/compare-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'))].filter(member, member != '').join(',') + '}'].filter(member, member != '').join(',') + '}'"
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "(has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) + variables.changed.map(key, JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(key), value: variables.values[key]}) + (object.metadata.?name.orValue('') == '' || size(variables.changed) == 0 ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations/kinship.dev~1link', value: variables.record}])"
    kinship-anchor.zalando-postgres.top-level:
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
              - services
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: application
              operator: In
              values:
                - spilo
                - db-connection-pooler
      matchConditions:
        - name: selected
          expression: ('application' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['application'] in ['spilo', 'db-connection-pooler'])
        - name: where
          expression: (!(object.metadata.name.startsWith(dyn(object.metadata.namespace + dyn('.'))) && object.metadata.name.matches('^([^.]+[.]){3}credentials[.]postgresql[.]')))
        - name: names-a-parent
          expression: object.metadata.?labels[?'cluster-name'].orValue('') != ''
        - name: ownerless
        - name: not-written-by-argocd
        - name: not-written-by-kinship
        - name: exposed
        - name: unguarded
        - name: not-from-git
      variables:
        - name: escapes
          expression: "{'\"': '\\\\\"', '\\\\': '\\\\\\\\', '\\U00000000': '\\\\u0000', '\\U00000001': '\\\\u0001', '\\U00000002': '\\\\u0002', '\\U00000003': '\\\\u0003', '\\U00000004': '\\\\u0004', '\\U00000005': '\\\\u0005', '\\U00000006': '\\\\u0006', '\\U00000007': '\\\\u0007', '\\U00000008': '\\\\b', '\\U00000009': '\\\\t', '\\U0000000a': '\\\\n', '\\U0000000b': '\\\\u000b', '\\U0000000c': '\\\\f', '\\U0000000d': '\\\\r', '\\U0000000e': '\\\\u000e', '\\U0000000f': '\\\\u000f', '\\U00000010': '\\\\u0010', '\\U00000011': '\\\\u0011', '\\U00000012': '\\\\u0012', '\\U00000013': '\\\\u0013', '\\U00000014': '\\\\u0014', '\\U00000015': '\\\\u0015', '\\U00000016': '\\\\u0016', '\\U00000017': '\\\\u0017', '\\U00000018': '\\\\u0018', '\\U00000019': '\\\\u0019', '\\U0000001a': '\\\\u001a', '\\U0000001b': '\\\\u001b', '\\U0000001c': '\\\\u001c', '\\U0000001d': '\\\\u001d', '\\U0000001e': '\\\\u001e', '\\U0000001f': '\\\\u001f'}"
        - name: earlier
          expression: "((object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '') != '' || request.operation == 'CREATE' || (!('argocd.argoproj.io/tracking-id' in object.metadata.?annotations.orValue({})) && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":'))) ? (object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '') : (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '')"
        - name: format
          expression: "variables.earlier == '' ? '\"format\":2' : variables.earlier.find('\"format\":[0-9]+')"
        - name: values
          expression: "{'argocd.argoproj.io/sync-options': !('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({})) ? 'Prune=false,Delete=false,SetBy=kinship' : '', 'argocd.argoproj.io/compare-options': !('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({})) ? 'IgnoreExtraneous,SetBy=kinship' : '', 'helm.sh/resource-policy': (('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '')) > 0) && !('helm.sh/resource-policy' in object.metadata.?annotations.orValue({}))) ? 'keep' : '', 'argocd.argoproj.io/hook': ((!('argocd.argoproj.io/hook' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in object.metadata.?annotations.orValue({}))) && ((object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) || ((('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '')) > 0) || ('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').matches('(^|,)\\\\s*IgnoreExtraneous\\\\s*(,|$)') ? '' : 'IgnoreExtraneous'].filter(guard, guard != '')) > 0)) && !((request.operation == 'UPDATE' && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '') != '' && oldObject.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') == '' && oldObject.metadata.?annotations[?'helm.sh/hook'].orValue('') == '' && object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) && (!(('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '')) > 0)) || object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('') == oldObject.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('')) && (!(('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').matches('(^|,)\\\\s*IgnoreExtraneous\\\\s*(,|$)') ? '' : 'IgnoreExtraneous'].filter(guard, guard != '')) > 0)) || object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('') == oldObject.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue(''))))))) ? 'Set by Kinship. Remove this annotation from a manifest or Argo CD never applies it.' : ''}"
        - name: changed
          expression: variables.values.filter(key, variables.values[key] != '')
        - name: record
          expression: "['{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"', variables.format, '\"policy\":\"zalando-postgres\"', variables.earlier.find('\"parent\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.find('\"eventUid\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), '\"wrote\":[' + ['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'argocd.argoproj.io/sync-options', 'argocd.argoproj.io/compare-options', 'argocd.argoproj.io/hook', 'helm.sh/resource-policy', 'argocd.argoproj.io/ignore-healthcheck', 'argocd.argoproj.io/ignore-restart-policy'].filter(key, key in variables.changed || variables.earlier.contains('\"' + key + '\"')).map(key, '\"' + key + '\"').join(',') + ']', variables.earlier.find('\"trackingId\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.contains('\"originals\":') ? '\"originals\":{' + [('argocd.argoproj.io/sync-options' in variables.changed ? ('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/sync-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/sync-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"')), ('argocd.argoproj.io/compare-options' in variables.changed ? ('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/compare-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/compare-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'))].filter(member, member != '').join(',') + '}' : ''].filter(member, member != '').join(',') + '}'"
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "(has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) + variables.changed.map(key, JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(key), value: variables.values[key]}) + (object.metadata.?name.orValue('') == '' || size(variables.changed) == 0 ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations/kinship.dev~1link', value: variables.record}])"
    kinship-reguard.zalando-postgres:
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
              - secrets
              - services
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - apps
            apiVersions:
              - "*"
            resources:
              - deployments
              - statefulsets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - batch
            apiVersions:
              - "*"
            resources:
              - cronjobs
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - policy
            apiVersions:
              - "*"
            resources:
              - poddisruptionbudgets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: leaves-a-lent-id-unguarded
          expression: "(request.operation == 'UPDATE' && (object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') == oldObject.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') && !((object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') && object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)')) || (object.metadata.?annotations[?'helm.sh/resource-policy'].orValue('').matches('(^|,)\\\\s*keep\\\\s*(,|$)') && ('argocd.argoproj.io/hook' in object.metadata.?annotations.orValue({}) ? object.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') != 'Skip' : !(object.metadata.?annotations[?'helm.sh/hook'].orValue('') in ['', 'crd-install'])))) && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":\"' + oldObject.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') + '\"') && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"policy\":\"zalando-postgres\"') && !(size(object.metadata.?managedFields.orValue([]).filter(entry, entry.?manager.orValue('') in ['argocd-controller', 'argocd-application-controller'] && (!has(entry.time) || (request.operation == 'CREATE' ? object.metadata.?managedFields.orValue([]).all(other, other.?time.orValue('') <= entry.time) : timestamp(entry.time) + duration('0s') >= timestamp(oldObject.metadata.creationTimestamp))))) > 0 && !(request.kind.group == 'argoproj.io' && request.kind.kind == 'Application')))"
        - name: ownerless
        - name: not-written-by-argocd
        - name: not-written-by-kinship
      variables:
        - name: escapes
          expression: "{'\"': '\\\\\"', '\\\\': '\\\\\\\\', '\\U00000000': '\\\\u0000', '\\U00000001': '\\\\u0001', '\\U00000002': '\\\\u0002', '\\U00000003': '\\\\u0003', '\\U00000004': '\\\\u0004', '\\U00000005': '\\\\u0005', '\\U00000006': '\\\\u0006', '\\U00000007': '\\\\u0007', '\\U00000008': '\\\\b', '\\U00000009': '\\\\t', '\\U0000000a': '\\\\n', '\\U0000000b': '\\\\u000b', '\\U0000000c': '\\\\f', '\\U0000000d': '\\\\r', '\\U0000000e': '\\\\u000e', '\\U0000000f': '\\\\u000f', '\\U00000010': '\\\\u0010', '\\U00000011': '\\\\u0011', '\\U00000012': '\\\\u0012', '\\U00000013': '\\\\u0013', '\\U00000014': '\\\\u0014', '\\U00000015': '\\\\u0015', '\\U00000016': '\\\\u0016', '\\U00000017': '\\\\u0017', '\\U00000018': '\\\\u0018', '\\U00000019': '\\\\u0019', '\\U0000001a': '\\\\u001a', '\\U0000001b': '\\\\u001b', '\\U0000001c': '\\\\u001c', '\\U0000001d': '\\\\u001d', '\\U0000001e': '\\\\u001e', '\\U0000001f': '\\\\u001f'}"
        - name: earlier
          expression: "((object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '') != '' || request.operation == 'CREATE' || (!('argocd.argoproj.io/tracking-id' in object.metadata.?annotations.orValue({})) && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":'))) ? (object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '') : (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '')"
        - name: format
          expression: "variables.earlier == '' ? '\"format\":2' : variables.earlier.find('\"format\":[0-9]+')"
        - name: values
          expression: "{'argocd.argoproj.io/sync-options': !('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({})) ? 'Prune=false,Delete=false,SetBy=kinship' : '', 'argocd.argoproj.io/compare-options': !('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({})) ? 'IgnoreExtraneous,SetBy=kinship' : '', 'helm.sh/resource-policy': (('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '')) > 0) && !('helm.sh/resource-policy' in object.metadata.?annotations.orValue({}))) ? 'keep' : '', 'argocd.argoproj.io/hook': ((!('argocd.argoproj.io/hook' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in object.metadata.?annotations.orValue({}))) && ((object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) || ((('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '')) > 0) || ('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').matches('(^|,)\\\\s*IgnoreExtraneous\\\\s*(,|$)') ? '' : 'IgnoreExtraneous'].filter(guard, guard != '')) > 0)) && !((request.operation == 'UPDATE' && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '') != '' && oldObject.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') == '' && oldObject.metadata.?annotations[?'helm.sh/hook'].orValue('') == '' && object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) && (!(('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') ? '' : 'Prune=false', object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)') ? '' : 'Delete=false'].filter(guard, guard != '')) > 0)) || object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('') == oldObject.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('')) && (!(('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) && size([object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').matches('(^|,)\\\\s*IgnoreExtraneous\\\\s*(,|$)') ? '' : 'IgnoreExtraneous'].filter(guard, guard != '')) > 0)) || object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('') == oldObject.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue(''))))))) ? 'Set by Kinship. Remove this annotation from a manifest or Argo CD never applies it.' : ''}"
        - name: changed
          expression: variables.values.filter(key, variables.values[key] != '')
        - name: record
          expression: "['{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"', variables.format, '\"policy\":\"zalando-postgres\"', variables.earlier.find('\"parent\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.find('\"eventUid\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), '\"wrote\":[' + ['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'argocd.argoproj.io/sync-options', 'argocd.argoproj.io/compare-options', 'argocd.argoproj.io/hook', 'helm.sh/resource-policy', 'argocd.argoproj.io/ignore-healthcheck', 'argocd.argoproj.io/ignore-restart-policy'].filter(key, key in variables.changed || variables.earlier.contains('\"' + key + '\"')).map(key, '\"' + key + '\"').join(',') + ']', variables.earlier.find('\"trackingId\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.contains('\"originals\":') ? '\"originals\":{' + [('argocd.argoproj.io/sync-options' in variables.changed ? ('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/sync-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/sync-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"')), ('argocd.argoproj.io/compare-options' in variables.changed ? ('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/compare-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/compare-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'))].filter(member, member != '').join(',') + '}' : ''].filter(member, member != '').join(',') + '}'"
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "(has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) + variables.changed.map(key, JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(key), value: variables.values[key]}) + (object.metadata.?name.orValue('') == '' || size(variables.changed) == 0 ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations/kinship.dev~1link', value: variables.record}])"
    kinship-renew.zalando-postgres:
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
              - secrets
              - services
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - apps
            apiVersions:
              - "*"
            resources:
              - deployments
              - statefulsets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - batch
            apiVersions:
              - "*"
            resources:
              - cronjobs
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - policy
            apiVersions:
              - "*"
            resources:
              - poddisruptionbudgets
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
