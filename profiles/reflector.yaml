# Reflector deletes the copies that it made by itself when their source goes, or no longer allows them (ResourceMirror.cs
# in emberstack/kubernetes-reflector). A copy that someone else created stays.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: reflector
spec:
  describes: { operator: Reflector, release: v10.0.63, checked: Read }
  parent:
    kinds: [Secret, ConfigMap]
    where: object.metadata.?annotations[?'reflector.v1.k8s.emberstack.com/reflection-auto-enabled'].orValue('').lowerAscii() == 'true'
  rules:
    - name: copies
      children: &copies
        kinds: [Secret, ConfigMap]
        where: object.metadata.?annotations[?'reflector.v1.k8s.emberstack.com/auto-reflects'].orValue('').lowerAscii() == 'true'
      match: &source
        - expression: >-
            cel.bind(source, object.metadata.annotations['reflector.v1.k8s.emberstack.com/reflects'].split('/'),
              {'kind': object.kind, 'namespace': source[0], 'name': source[1]})
      crossNamespace: true
    - name: no-longer-allowed
      trigger: Edit
      children: *copies
      match: *source
      crossNamespace: true
      when: >-
        oldParent.metadata.annotations.exists(key, key.startsWith('reflector.v1.k8s.emberstack.com/reflection-')
          && parent.metadata.?annotations[?key].orValue('') != oldParent.metadata.annotations[key])
        || parent.metadata.annotations.exists(key, key.startsWith('reflector.v1.k8s.emberstack.com/reflection-')
          && !(key in oldParent.metadata.annotations))
      switch: the source's reflection annotations
      uncertain: it goes unless the source still allows its namespace
