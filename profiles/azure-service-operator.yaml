# The first policy that is set counts: the resource's, its Namespace's, or the operator's default, which is in a Secret
# that Kinship does not read. Of Azure/azure-service-operator only one file could be read, at a commit without a tag:
# v2/internal/reconcilers/generic/generic_reconciler.go. The policy's values are from the operator's documentation.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: azure-service-operator
spec:
  describes: { operator: Azure Service Operator, release: 00df2110, checked: Read }
  parent:
    kinds: ['*.*.azure.com']
    # Other programs have groups under azure.com too.
    where: "'serviceoperator.azure.com/finalizer' in object.metadata.?finalizers.orValue([])"
  rules:
    - name: resource
      outside: its resource in Azure
      # With neither annotation the expression fails, which gives Unknown.
      when: >-
        cel.bind(key, 'serviceoperator.azure.com/reconcile-policy',
          !((parent.metadata.?annotations[?key].orValue('') != '' ? parent : namespaceObject).metadata.annotations[key]
            in ['skip', 'detach-on-delete']))
      switch: reconcile-policy on it or its Namespace, or else the operator's DEFAULT_RECONCILE_POLICY
      remedy: 'Annotate it with serviceoperator.azure.com/reconcile-policy: detach-on-delete first.'
