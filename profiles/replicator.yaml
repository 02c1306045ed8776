# When a source goes, Replicator deletes its pushed copies and empties the copies that pull from it (ResourceDeleted in
# mittwald/kubernetes-replicator). It finds a pushed copy by name alone. One that has keys of its own loses only the
# others, but is listed as deleted here, as is a copy of that name in a namespace that the source does not select.
# Not predicted: pulling from a source that has no replication-allowed annotation, which the flag --allow-all permits.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: replicator
spec:
  describes: { operator: kubernetes-replicator, release: v2.12.4, checked: Read }
  parent:
    kinds:
      &kinds [Secret, ConfigMap, ServiceAccount, Role.rbac.authorization.k8s.io, RoleBinding.rbac.authorization.k8s.io]
    where: >-
      object.metadata.?annotations[?'replicator.v1.mittwald.de/replicate-to'].hasValue()
      || object.metadata.?annotations[?'replicator.v1.mittwald.de/replicate-to-matching'].hasValue()
      || object.metadata.?annotations[?'replicator.v1.mittwald.de/replication-allowed'].hasValue()
  rules:
    - name: pushed
      children:
        kinds: *kinds
        where: >-
          object.metadata.?annotations[?'replicator.v1.mittwald.de/replicated-from-version'].hasValue()
          && !('replicator.v1.mittwald.de/replicate-from' in object.metadata.annotations)
      match:
        - expression: "{'kind': object.kind, 'namespace': '*', 'name': object.metadata.name}"
      crossNamespace: true
      when: parent.metadata.annotations.exists(key, key.startsWith('replicator.v1.mittwald.de/replicate-to'))
      switch: replicator.v1.mittwald.de/replicate-to
    - name: pulling
      children:
        kinds: *kinds
        where: object.metadata.?annotations[?'replicator.v1.mittwald.de/replicate-from'].hasValue()
      match:
        - expression: >-
            cel.bind(source, object.metadata.annotations['replicator.v1.mittwald.de/replicate-from'].split('/'),
              size(source) == 2 ? {'kind': object.kind, 'namespace': source[0], 'name': source[1]} : {'name': ''})
      crossNamespace: true
      action: Empty
