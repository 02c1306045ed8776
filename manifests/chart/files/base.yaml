# Generated from manifests/ and src/generate/ by `npm run generate`.
rules:
  kinship:
    - apiGroups:
        - kinship.dev
      resources:
        - linkagepolicies
      verbs:
        - get
        - list
        - watch
        - patch
    - apiGroups:
        - kinship.dev
      resources:
        - linkagepolicies/status
      verbs:
        - patch
    - apiGroups:
        - apiextensions.k8s.io
      resources:
        - customresourcedefinitions
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - ""
      resources:
        - namespaces
      resourceNames:
        - kube-system
      verbs:
        - get
    - apiGroups:
        - argoproj.io
      resources:
        - applications
      verbs:
        - list
        - watch
    - apiGroups:
        - ""
      resources:
        - configmaps
      resourceNames:
        - argocd-cm
      verbs:
        - list
        - watch
    - apiGroups:
        - apps
      resources:
        - statefulsets
      resourceNames:
        - argocd-application-controller
      verbs:
        - list
        - watch
  kinship-events:
    - apiGroups:
        - ""
      resources:
        - events
      verbs:
        - create
        - patch
  kinship-leader-election:
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - get
        - create
        - update
  kinship-view:
    - apiGroups:
        - kinship.dev
      resources:
        - linkagepolicies
        - linkagepolicies/status
        - deletionprofiles
      verbs:
        - get
        - list
        - watch
container:
  ports:
    - name: metrics
      containerPort: 8080
  livenessProbe:
    httpGet:
      path: /healthz
      port: metrics
    periodSeconds: 20
    timeoutSeconds: 5
  readinessProbe:
    httpGet:
      path: /readyz
      port: metrics
    periodSeconds: 10
    timeoutSeconds: 5
  terminationMessagePolicy: FallbackToLogsOnError
instanceLabels:
  - app.kubernetes.io/instance
  - argocd.argoproj.io/instance
labelKeyPattern: ^(([-.a-z0-9]+\/)?[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
doctorRules:
  - apiGroups:
      - "*"
    resources:
      - "*"
    verbs:
      - list
  - apiGroups:
      - ""
    resources:
      - namespaces
    resourceNames:
      - kube-system
    verbs:
      - get
  - apiGroups:
      - ""
    resources:
      - configmaps
    resourceNames:
      - argocd-cm
    verbs:
      - get
admission:
  conditions:
    fixed:
      ownerless: (size(object.metadata.?ownerReferences.orValue([])) == 0 && !has(object.metadata.deletionTimestamp) && !(request.kind.kind == 'Namespace' && object.metadata.?name.orValue('') == 'kube-system'))
      not-written-by-argocd: "!(request.?options.?fieldManager.orValue('') in ['argocd-controller', 'argocd-application-controller'])"
      not-written-by-kinship: "!(request.?options.?fieldManager.orValue('') + '/').startsWith('kinship/')"
    readingLabels:
      exposed: ('argocd.argoproj.io/tracking-id' in object.metadata.?annotations.orValue({}) || instanceLabels.exists(key, key in object.metadata.?labels.orValue({})))
      unguarded: "!(((object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') && object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)')) || (object.metadata.?annotations[?'helm.sh/resource-policy'].orValue('').matches('(^|,)\\\\s*keep\\\\s*(,|$)') && (('argocd.argoproj.io/hook' in object.metadata.?annotations.orValue({}) ? object.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') != 'Skip' : !(object.metadata.?annotations[?'helm.sh/hook'].orValue('') in ['', 'crd-install'])) || !(instanceLabels.exists(key, key in object.metadata.?labels.orValue({})) || (object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))))))) || (request.operation == 'UPDATE' && !('argocd.argoproj.io/tracking-id' in object.metadata.?annotations.orValue({})) && size(oldObject.metadata.?ownerReferences.orValue([])) == 0 && !(oldObject.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') && oldObject.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)')) && !(oldObject.metadata.?annotations[?'helm.sh/resource-policy'].orValue('').matches('(^|,)\\\\s*keep\\\\s*(,|$)') && (oldObject.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') != '' || oldObject.metadata.?annotations[?'helm.sh/hook'].orValue('') != '')) && instanceLabels.exists(key, key in oldObject.metadata.?labels.orValue({}))))"
      not-from-git: "!(((object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) && (!(((object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') + '\"') || object.metadata.?managedFields.orValue([]).exists(entry, (entry.?manager.orValue('') + '/').startsWith('kinship/') && entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'argocd.argoproj.io/tracking-id'].hasValue())) && object.metadata.?managedFields.orValue([]).all(entry, (!entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'argocd.argoproj.io/tracking-id'].hasValue() || (entry.?manager.orValue('') + '/').startsWith('kinship/') || entry.?manager.orValue('') in ['before-first-apply', 'ancient-changes'] || entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'kinship.dev/link'].hasValue()))) || (!('kinship.dev/link' in object.metadata.?annotations.orValue({})) && size(object.metadata.?managedFields.orValue([]).filter(entry, entry.?manager.orValue('') in ['argocd-controller', 'argocd-application-controller'] && (!has(entry.time) || (request.operation == 'CREATE' ? object.metadata.?managedFields.orValue([]).all(other, other.?time.orValue('') <= entry.time) : timestamp(entry.time) + duration('0s') >= timestamp(oldObject.metadata.creationTimestamp))))) > 0))) || (!(object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').matches('^[^:]*:[^/:]*/[^/:]+:[^/]*/.+$') && !(((object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') + '\"') || object.metadata.?managedFields.orValue([]).exists(entry, (entry.?manager.orValue('') + '/').startsWith('kinship/') && entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'argocd.argoproj.io/tracking-id'].hasValue())) && object.metadata.?managedFields.orValue([]).all(entry, (!entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'argocd.argoproj.io/tracking-id'].hasValue() || (entry.?manager.orValue('') + '/').startsWith('kinship/') || entry.?manager.orValue('') in ['before-first-apply', 'ancient-changes'] || entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'kinship.dev/link'].hasValue())))) && [object.metadata.?managedFields.orValue([]).filter(entry, entry.?manager.orValue('') in ['argocd-controller', 'argocd-application-controller'] && (!has(entry.time) || (request.operation == 'CREATE' ? object.metadata.?managedFields.orValue([]).all(other, other.?time.orValue('') <= entry.time) : timestamp(entry.time) + duration('0s') >= timestamp(oldObject.metadata.creationTimestamp))))].all(entries, (object.metadata.?managedFields.orValue([]).filter(entry, entry.?manager.orValue('') in ['argocd-controller', 'argocd-application-controller'] && (!has(entry.time) || (request.operation == 'CREATE' ? object.metadata.?managedFields.orValue([]).all(other, other.?time.orValue('') <= entry.time) : timestamp(entry.time) + duration('1s') >= timestamp(oldObject.metadata.creationTimestamp)))).exists(entry, (entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'kubectl.kubernetes.io/last-applied-configuration'].hasValue() || instanceLabels.exists(key, entry.?fieldsV1[?'f:metadata'][?'f:labels'][?'f:' + key].hasValue()))) || (((size(entries) > 0 && !(request.kind.group == 'argoproj.io' && request.kind.kind == 'Application')) || instanceLabels.exists(key, object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('').contains('\"' + key + '\":'))) && [object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('').split('\"metadata\":{', 2)].all(halves, [size(halves) < 2 ? [] : halves[1].find('^(?:\\\\{(?:\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"|[^\"{}])*\\\\}|\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"|[^\"{}])*').findAll('\"\\\\w+\":(?:\\\\{(?:\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"|[^\"{}])*\\\\}|\"(?:\\\\\\\\.|[^\"\\\\\\\\])*\"|\\\\[[^\\\\]]*\\\\])')].all(members, members.exists(member, member.startsWith('\"name\":')) ? (((request.kind.group == '' ? !halves[0].find('\"apiVersion\":\"[^\"]*\"').contains('/') : halves[0].find('\"apiVersion\":\"[^\"]*\"').contains('\"' + request.kind.group + '/')) && [halves[0].findAll('\"kind\":\"[^\"]*\"')].all(kinds, size(kinds) > 0 && kinds[size(kinds) - 1] == '\"kind\":\"' + request.kind.kind + '\"') && '\"name\":\"' + object.metadata.?name.orValue('') + '\"' in members && (object.metadata.?namespace.orValue('') == '' || members.all(member, !member.startsWith('\"namespace\":') || member in ['\"namespace\":\"\"', '\"namespace\":\"' + object.metadata.?namespace.orValue('') + '\"']))) && ((size(entries) > 0 && !(request.kind.group == 'argoproj.io' && request.kind.kind == 'Application')) || members.exists(member, member.startsWith('\"labels\":') && instanceLabels.exists(key, member.contains('\"' + key + '\":'))))) : (size(entries) > 0 && !(request.kind.group == 'argoproj.io' && request.kind.kind == 'Application')))))))))"
    openshift:
      may-change-owners: request.operation == 'CREATE' || authorizer.requestResource.check('delete').allowed()
  binding:
    paramRef:
      name: kube-system
      parameterNotFoundAction: Allow
