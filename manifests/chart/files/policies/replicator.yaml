# Generated from policies/replicator.yaml by `npm run generate`.
- name: replicator
  spec:
    mode: Enforce
    parent:
      kinds:
        - Secret
        - ConfigMap
      where: object.metadata.?annotations[?'replicator.v1.mittwald.de/replicate-to'].hasValue() || object.metadata.?annotations[?'replicator.v1.mittwald.de/replicate-to-matching'].hasValue()
    ancestorKinds:
      - Certificate.cert-manager.io
      - ExternalSecret.external-secrets.io
      - SealedSecret.bitnami.com
      - ClusterExternalSecret.external-secrets.io
      - Ingress.networking.k8s.io
      - Gateway.gateway.networking.k8s.io
      - ListenerSet.gateway.networking.k8s.io
    rules:
      - name: copies
        children:
          kinds:
            - Secret
            - ConfigMap
          where: object.metadata.?annotations[?'replicator.v1.mittwald.de/replicated-from-version'].hasValue() && !object.metadata.annotations[?'replicator.v1.mittwald.de/replicate-from'].hasValue()
        match:
          - expression: "{'kind': object.kind, 'namespace': '*', 'name': object.metadata.name}"
        link: Tracking
        crossNamespace: true
        recreated: Expected
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - bitnami.com
        resources:
          - sealedsecrets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - cert-manager.io
        resources:
          - certificates
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - external-secrets.io
        resources:
          - externalsecrets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - gateway.networking.k8s.io
        resources:
          - gateways
          - listenersets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - networking.k8s.io
        resources:
          - ingresses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - configmaps
          - secrets
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster:
      - apiGroups:
          - external-secrets.io
        resources:
          - clusterexternalsecrets
        verbs:
          - get
          - list
          - watch
  admission:
    kinship-anchor.replicator.copies:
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
              - configmaps
              - secrets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: where
          expression: (object.metadata.?annotations[?'replicator.v1.mittwald.de/replicated-from-version'].hasValue() && (!object.metadata.?annotations.orValue({})[?'replicator.v1.mittwald.de/replicate-from'].hasValue()))
        - name: names-a-parent
          expression: "[dyn({'kind': object.kind, 'namespace': dyn('*'), 'name': object.metadata.name})].exists(to, type(to) == string ? to != '' : (to.?name.orValue('') != '' && (to.?kind.orValue('').lowerAscii() in ['', 'secret'] || to.?kind.orValue('').lowerAscii() in ['', 'configmap'])))"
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
          expression: "['{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"', variables.format, '\"policy\":\"replicator\"', variables.earlier.find('\"parent\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.find('\"eventUid\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), '\"wrote\":[' + ['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'argocd.argoproj.io/sync-options', 'argocd.argoproj.io/compare-options', 'argocd.argoproj.io/hook', 'helm.sh/resource-policy', 'argocd.argoproj.io/ignore-healthcheck', 'argocd.argoproj.io/ignore-restart-policy'].filter(key, key in variables.changed || variables.earlier.contains('\"' + key + '\"')).map(key, '\"' + key + '\"').join(',') + ']', variables.earlier.find('\"trackingId\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.contains('\"originals\":') ? '\"originals\":{' + [('argocd.argoproj.io/sync-options' in variables.changed ? ('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/sync-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/sync-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"')), ('argocd.argoproj.io/compare-options' in variables.changed ? ('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/compare-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/compare-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'))].filter(member, member != '').join(',') + '}' : ''].filter(member, member != '').join(',') + '}'"
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "(has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) + variables.changed.map(key, JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(key), value: variables.values[key]}) + (object.metadata.?name.orValue('') == '' || size(variables.changed) == 0 ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations/kinship.dev~1link', value: variables.record}])"
    kinship-reguard.replicator:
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
              - configmaps
              - secrets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: leaves-a-lent-id-unguarded
          expression: "(request.operation == 'UPDATE' && (object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') == oldObject.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') && !((object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') && object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)')) || (object.metadata.?annotations[?'helm.sh/resource-policy'].orValue('').matches('(^|,)\\\\s*keep\\\\s*(,|$)') && ('argocd.argoproj.io/hook' in object.metadata.?annotations.orValue({}) ? object.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') != 'Skip' : !(object.metadata.?annotations[?'helm.sh/hook'].orValue('') in ['', 'crd-install'])))) && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":\"' + oldObject.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') + '\"') && (oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"policy\":\"replicator\"') && !(size(object.metadata.?managedFields.orValue([]).filter(entry, entry.?manager.orValue('') in ['argocd-controller', 'argocd-application-controller'] && (!has(entry.time) || (request.operation == 'CREATE' ? object.metadata.?managedFields.orValue([]).all(other, other.?time.orValue('') <= entry.time) : timestamp(entry.time) + duration('0s') >= timestamp(oldObject.metadata.creationTimestamp))))) > 0 && !(request.kind.group == 'argoproj.io' && request.kind.kind == 'Application')))"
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
          expression: "['{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"', variables.format, '\"policy\":\"replicator\"', variables.earlier.find('\"parent\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.find('\"eventUid\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), '\"wrote\":[' + ['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'argocd.argoproj.io/sync-options', 'argocd.argoproj.io/compare-options', 'argocd.argoproj.io/hook', 'helm.sh/resource-policy', 'argocd.argoproj.io/ignore-healthcheck', 'argocd.argoproj.io/ignore-restart-policy'].filter(key, key in variables.changed || variables.earlier.contains('\"' + key + '\"')).map(key, '\"' + key + '\"').join(',') + ']', variables.earlier.find('\"trackingId\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'), variables.earlier.contains('\"originals\":') ? '\"originals\":{' + [('argocd.argoproj.io/sync-options' in variables.changed ? ('argocd.argoproj.io/sync-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/sync-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/sync-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"')), ('argocd.argoproj.io/compare-options' in variables.changed ? ('argocd.argoproj.io/compare-options' in object.metadata.?annotations.orValue({}) ? '\"argocd.argoproj.io/compare-options\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').split('').map(c, variables.escapes[?c].orValue(c)).join('') + '\"' : '') : variables.earlier.find('\"argocd\\\\.argoproj\\\\.io/compare-options\":\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"'))].filter(member, member != '').join(',') + '}' : ''].filter(member, member != '').join(',') + '}'"
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "(has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) + variables.changed.map(key, JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(key), value: variables.values[key]}) + (object.metadata.?name.orValue('') == '' || size(variables.changed) == 0 ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations/kinship.dev~1link', value: variables.record}])"
    kinship-renew.replicator:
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
              - configmaps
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
