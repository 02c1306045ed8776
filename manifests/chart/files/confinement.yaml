# Generated from src/generate/rbac/confinement.ts by `npm run generate`.
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: OBJECT_NAME
    labels:
      app.kubernetes.io/part-of: kinship
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
        - apiGroups:
            - "*"
          apiVersions:
            - "*"
          resources:
            - "*/*"
          operations:
            - "*"
          scope: "*"
    matchConditions:
      - name: kinship-on-anything-not-its-own
        expression: request.userInfo.?username.orValue('') == 'system:serviceaccount:ACCOUNT_NAMESPACE:ACCOUNT_ID' && !(request.operation in ['CREATE', 'UPDATE'] && (((request.resource.group == 'coordination.k8s.io' && request.resource.resource == 'leases') && request.?namespace.orValue('') == 'ACCOUNT_NAMESPACE') || (request.resource.group == 'kinship.dev' && request.resource.resource == 'guardrecords') || (request.resource.group == 'authorization.k8s.io' && request.resource.resource == 'selfsubjectaccessreviews') || ((request.resource.group == 'kinship.dev' && request.resource.resource == 'linkagepolicies') && request.?subResource.orValue('') == 'status') || ((request.resource.group == '' && request.resource.resource == 'events') && request.?namespace.orValue('') == 'default' && object.?involvedObject.?kind.orValue('') == 'LinkagePolicy' && (request.operation == 'CREATE' || oldObject.?involvedObject.?kind.orValue('') == 'LinkagePolicy'))))
    variables:
      - name: isUpdate
        expression: request.operation == 'UPDATE' && request.?subResource.orValue('') == ''
      - name: writable
        expression: "(request.resource.group == 'kinship.dev' && request.resource.resource == 'linkagepolicies') ? ['managedFields', 'resourceVersion', 'generation', 'finalizers'] : ['managedFields', 'resourceVersion', 'generation', 'annotations', 'ownerReferences']"
      - name: annotations
        expression: object.metadata.?annotations.orValue({})
      - name: oldAnnotations
        expression: oldObject.metadata.?annotations.orValue({})
      - name: changed
        expression: variables.annotations.filter(key, !(key in variables.oldAnnotations) || variables.annotations[key] != variables.oldAnnotations[key]) + variables.oldAnnotations.filter(key, !(key in variables.annotations))
      - name: fixed
        expression: "{'argocd.argoproj.io/sync-options': ['Prune=false,Delete=false,SetBy=kinship', 'Prune=false,Delete=false'], 'argocd.argoproj.io/compare-options': ['IgnoreExtraneous,SetBy=kinship', 'IgnoreExtraneous'], 'argocd.argoproj.io/hook': ['Set by Kinship. Remove this annotation from a manifest or Argo CD never applies it.'], 'helm.sh/resource-policy': ['keep'], 'argocd.argoproj.io/ignore-healthcheck': ['true'], 'argocd.argoproj.io/ignore-restart-policy': ['true']}"
    validations:
      - message: Kinship may not create or delete objects, or use a subresource
        expression: variables.isUpdate
        reason: Forbidden
      - message: Kinship may change nothing but metadata
        expression: "!variables.isUpdate || object.all(key, key in ['metadata'] || key in oldObject && object[key] == oldObject[key]) && oldObject.all(key, key in ['metadata'] || key in object)"
        reason: Forbidden
      - message: Kinship may change no metadata but ownerReferences and annotations, or the finalizers of a LinkagePolicy
        expression: "!variables.isUpdate || object.metadata.all(key, key in variables.writable || key in oldObject.metadata && object.metadata[key] == oldObject.metadata[key]) && oldObject.metadata.all(key, key in variables.writable || key in object.metadata)"
        reason: Forbidden
      - message: Kinship may add or remove no finalizer but its own
        expression: "!variables.isUpdate || object.metadata.?finalizers.orValue([]).filter(name, name != 'kinship.dev/withdraw') == oldObject.metadata.?finalizers.orValue([]).filter(name, name != 'kinship.dev/withdraw')"
        reason: Forbidden
      - message: Kinship may change only its own annotations, and only from and to its own values
        expression: "!variables.isUpdate || variables.changed.all(key, key in ['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'kinship.dev/link', 'kinship.dev/health', 'kinship.dev/health-message', 'kinship.dev/health-generation', 'kinship.dev/health-source', 'kinship.dev/kopf-managed'] || key in variables.fixed && [variables.annotations, variables.oldAnnotations].all(side, !(key in side) || side[key] in variables.fixed[key]) || (key in ['argocd.argoproj.io/sync-options', 'argocd.argoproj.io/compare-options'] && [variables.annotations, variables.oldAnnotations].all(side, key in side) && (['', ',SetBy=kinship'].exists(marker, variables.annotations[key] == ((variables.oldAnnotations[key] == '' ? [] : [string(variables.oldAnnotations[key])]) + variables.fixed[key][1].split(',').filter(guard, !variables.oldAnnotations[key].split(',').exists(option, option.trim() == guard))).join(',') + marker) || ['', ',SetBy=kinship'].exists(marker, variables.oldAnnotations[key] == ((variables.annotations[key] == '' ? [] : [string(variables.annotations[key])]) + variables.fixed[key][1].split(',').filter(guard, !variables.annotations[key].split(',').exists(option, option.trim() == guard))).join(',') + marker))))"
        reason: Forbidden
      - message: Kinship may neither change nor claim a tracking-id that names the object itself, unless it wrote it
        expression: "!variables.isUpdate || !((oldObject.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && oldObject.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) && !((oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(oldObject.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":\"' + oldObject.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') + '\"') || oldObject.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') == 'Set by Kinship. Remove this annotation from a manifest or Argo CD never applies it.' || oldObject.metadata.?managedFields.orValue([]).exists(entry, ((entry.?manager.orValue('') + '/').startsWith('kinship/') && entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'argocd.argoproj.io/tracking-id'].hasValue())))) || !('argocd.argoproj.io/tracking-id' in variables.changed) && ((object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) && !((object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') + '\"') || object.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') == 'Set by Kinship. Remove this annotation from a manifest or Argo CD never applies it.' || object.metadata.?managedFields.orValue([]).exists(entry, ((entry.?manager.orValue('') + '/').startsWith('kinship/') && entry.?fieldsV1[?'f:metadata'][?'f:annotations'][?'f:' + 'argocd.argoproj.io/tracking-id'].hasValue()))))"
        reason: Forbidden
      - message: Kinship may lend a tracking-id that names the object itself only with the ignored hook, and the guards or keep
        expression: "!variables.isUpdate || !((object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').contains(':' + request.kind.group + '/' + request.kind.kind + ':') && object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('').endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))) && ('argocd.argoproj.io/tracking-id' in variables.changed || ((object.metadata.?annotations[?'kinship.dev/link'].orValue('').startsWith('{\"child\":\"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.?name.orValue('') + '\"') ? string(object.metadata.?annotations[?'kinship.dev/link'].orValue('')) : '').contains('\"trackingId\":\"' + object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].orValue('') + '\"') && ['argocd.argoproj.io/hook', 'argocd.argoproj.io/sync-options', 'helm.sh/resource-policy'].exists(key, key in variables.changed)))) || (object.metadata.?annotations[?'argocd.argoproj.io/hook'].orValue('') == 'Set by Kinship. Remove this annotation from a manifest or Argo CD never applies it.' && ((object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Prune=[^,]*').matches('(^|,)\\\\s*Prune=false\\\\s*(,|$)') && object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('').find('(^|,)\\\\s*Delete=[^,]*').matches('(^|,)\\\\s*Delete=false\\\\s*(,|$)')) || object.metadata.?annotations[?'helm.sh/resource-policy'].orValue('').matches('(^|,)\\\\s*keep\\\\s*(,|$)')))"
        reason: Forbidden
      - message: Kinship may neither write nor remove a reference with controller or blockOwnerDeletion
        expression: "!variables.isUpdate || object.metadata.?ownerReferences.orValue([]).filter(owner, (owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false))) == oldObject.metadata.?ownerReferences.orValue([]).filter(owner, (owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)))"
        reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: OBJECT_NAME
    labels:
      app.kubernetes.io/part-of: kinship
  spec:
    policyName: OBJECT_NAME
    validationActions:
      - Deny
