# Generated from src/generate/guard.ts by `npm run generate`.
objects:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: guardrecords.kinship.dev
      labels:
        app.kubernetes.io/part-of: kinship
    spec:
      group: kinship.dev
      scope: Cluster
      names:
        kind: GuardRecord
        plural: guardrecords
        singular: guardrecord
        listKind: GuardRecordList
      versions:
        - name: v1alpha1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              description: Objects whose deletion must be confirmed. `kinship run --guard` writes these records.
              type: object
              properties:
                roots:
                  description: By the UID of each guarded object, what its deletion would destroy.
                  type: object
                  additionalProperties:
                    type: string
                  x-kubernetes-map-type: atomic
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata:
      name: kinship-guard
      labels:
        app.kubernetes.io/part-of: kinship
    spec:
      failurePolicy: Ignore
      paramKind:
        apiVersion: kinship.dev/v1alpha1
        kind: GuardRecord
      matchConstraints:
        resourceRules:
          - apiGroups:
              - "*"
            apiVersions:
              - "*"
            resources:
              - "*"
            operations:
              - DELETE
            scope: "*"
        excludeResourceRules:
          - apiGroups:
              - ""
            resources:
              - endpoints
              - events
              - limitranges
              - nodes
              - pods
              - podtemplates
              - replicationcontrollers
              - resourcequotas
              - secrets
              - serviceaccounts
              - services
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - admissionregistration.k8s.io
            resources:
              - mutatingadmissionpolicies
              - mutatingadmissionpolicybindings
              - mutatingwebhookconfigurations
              - validatingadmissionpolicies
              - validatingadmissionpolicybindings
              - validatingwebhookconfigurations
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - apiregistration.k8s.io
            resources:
              - apiservices
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - apps
            resources:
              - controllerrevisions
              - daemonsets
              - replicasets
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - autoscaling
            resources:
              - horizontalpodautoscalers
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - batch
            resources:
              - cronjobs
              - jobs
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - certificates.k8s.io
            resources:
              - certificatesigningrequests
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - coordination.k8s.io
            resources:
              - leases
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - discovery.k8s.io
            resources:
              - endpointslices
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - events.k8s.io
            resources:
              - events
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - flowcontrol.apiserver.k8s.io
            resources:
              - flowschemas
              - prioritylevelconfigurations
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - networking.k8s.io
            resources:
              - ingressclasses
              - ingresses
              - ipaddresses
              - networkpolicies
              - servicecidrs
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - node.k8s.io
            resources:
              - runtimeclasses
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - policy
            resources:
              - poddisruptionbudgets
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - rbac.authorization.k8s.io
            resources:
              - clusterrolebindings
              - clusterroles
              - rolebindings
              - roles
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - resource.k8s.io
            resources:
              - deviceclasses
              - resourceclaims
              - resourceclaimtemplates
              - resourceslices
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - scheduling.k8s.io
            resources:
              - priorityclasses
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
          - apiGroups:
              - storage.k8s.io
            resources:
              - csidrivers
              - csinodes
              - csistoragecapacities
              - volumeattachments
              - volumeattributesclasses
            apiVersions:
              - "*"
            operations:
              - DELETE
            scope: "*"
      matchConditions:
        - name: is-recorded
          expression: has(params.roots) && oldObject.metadata.uid in params.roots
      variables:
        - name: name
          expression: string(oldObject.metadata.name)
        - name: home
          expression: string(oldObject.metadata.?namespace.orValue(''))
        - name: confirmation
          expression: oldObject.metadata.?annotations[?'kinship.dev/confirm-deletion'].orValue('')
        - name: word
          expression: "variables.name.matches('^[a-zA-Z0-9][-.:a-zA-Z0-9]*$') ? variables.name : '\\'' + variables.name.replace('\\'', '\\'\\\\\\'\\'') + '\\''"
      validations:
        - expression: (variables.confirmation == variables.name || has(oldObject.metadata.deletionTimestamp) || variables.home != '' && has(namespaceObject.metadata.deletionTimestamp) || request.userInfo.?username.orValue('') == 'system:serviceaccount:kube-system:generic-garbage-collector')
          reason: Forbidden
          messageExpression: "'Deleting ' + request.kind.kind + ' ' + (variables.home == '' ? '' : variables.home + '/') + variables.name + ' ' + string(params.roots[oldObject.metadata.uid]) + '. To go on: kubectl annotate ' + request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group) + ' ' + variables.word + (variables.home == '' ? '' : ' -n ' + variables.home) + (variables.confirmation == '' ? '' : ' --overwrite') + ' kinship.dev/confirm-deletion=' + variables.word"
          message: This deletion destroys stored data. To go on, annotate the object with kinship.dev/confirm-deletion=<its name>
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata:
      name: kinship-guard
      labels:
        app.kubernetes.io/part-of: kinship
    spec:
      policyName: kinship-guard
      validationActions:
        - Deny
      paramRef:
        selector: {}
        parameterNotFoundAction: Allow
rules:
  - apiGroups:
      - kinship.dev
    resources:
      - guardrecords
    verbs:
      - list
      - watch
      - create
      - update
  - apiGroups:
      - ""
    resources:
      - configmaps
      - namespaces
      - persistentvolumeclaims
      - persistentvolumes
    verbs:
      - list
      - watch
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    verbs:
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - deployments
      - statefulsets
    verbs:
      - list
      - watch
  - apiGroups:
      - kinship.dev
    resources:
      - deletionprofiles
    verbs:
      - list
      - watch
  - apiGroups:
      - storage.k8s.io
    resources:
      - storageclasses
    verbs:
      - list
      - watch
otherGroups:
  - ""
  - admissionregistration.k8s.io
  - apiextensions.k8s.io
  - apiregistration.k8s.io
  - apps
  - autoscaling
  - batch
  - certificates.k8s.io
  - coordination.k8s.io
  - discovery.k8s.io
  - events.k8s.io
  - flowcontrol.apiserver.k8s.io
  - networking.k8s.io
  - node.k8s.io
  - policy
  - rbac.authorization.k8s.io
  - resource.k8s.io
  - scheduling.k8s.io
  - storage.k8s.io
  - kinship.dev
  - authentication.k8s.io
  - authorization.k8s.io
  - internal.apiserver.k8s.io
  - metrics.k8s.io
