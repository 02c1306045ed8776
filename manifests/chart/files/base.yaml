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
admission:
  shared:
    ownerless: (size(object.metadata.?ownerReferences.orValue([])) == 0 && !has(object.metadata.deletionTimestamp) && !(request.kind.kind == 'Namespace' && object.metadata.?name.orValue('') == 'kube-system'))
    exposed: ('argocd.argoproj.io/tracking-id' in object.metadata.?annotations.orValue({}) || ('app.kubernetes.io/instance' in object.metadata.?labels.orValue({}) || 'argocd.argoproj.io/instance' in object.metadata.?labels.orValue({})))
    unguarded: "!((object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') && object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)')) || (object.metadata.?annotations[?'helm.sh/resource-policy'].orValue('').matches('(^|,)\\\\s*keep\\\\s*(,|$)') && !(('app.kubernetes.io/instance' in object.metadata.?labels.orValue({}) || 'argocd.argoproj.io/instance' in object.metadata.?labels.orValue({})))))"
    not-from-git: "!(request.?options.?fieldManager.orValue('') in ['argocd-controller', 'argocd-application-controller'] || (object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) || object.metadata.?managedFields.orValue([]).exists(entry, entry.?manager.orValue('') in ['argocd-controller', 'argocd-application-controller'] && (!has(entry.time) || (request.operation == 'CREATE' ? object.metadata.?managedFields.orValue([]).all(other, other.?time.orValue('') <= entry.time) : entry.time >= oldObject.metadata.creationTimestamp))) || [object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('')].exists(text, (text.contains('\"kind\":\"' + request.kind.kind + '\",\"metadata\":{') && (text.contains('\"name\":\"' + object.metadata.?name.orValue('') + '\"' + '}') || text.contains('\"name\":\"' + object.metadata.?name.orValue('') + '\"' + ',\"namespace\":\"' + (has(object.metadata.namespace) ? object.metadata.namespace + '\"' : ''))) && (text.contains('\"app.kubernetes.io/instance\":') || text.contains('\"argocd.argoproj.io/instance\":')))))"
    not-written-by-kinship: "!(request.?options.?fieldManager.orValue('') + '/').startsWith('kinship/')"
  labelTerms:
    - "'LABEL_KEY' in object.metadata.?labels.orValue({})"
    - text.contains('"LABEL_KEY":')
  openshift:
    - name: may-change-owners
      expression: request.operation == 'CREATE' || authorizer.requestResource.check('delete').allowed()
  binding:
    paramRef:
      name: kube-system
      parameterNotFoundAction: Allow
