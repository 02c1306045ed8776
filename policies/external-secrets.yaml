# Symptom: unless its `creationPolicy` is Owner, an ExternalSecret's Secret has no owner but gets its labels and annotations,
#   so Argo CD prunes it, or deletes it with the Application.
# Policy: guards it and shows it at the top level.
# Read: External Secrets 2.9.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: external-secrets
spec:
  parent:
    kinds: [ExternalSecret.external-secrets.io]
  ancestorKinds: [ClusterExternalSecret.external-secrets.io]
  rules:
    - name: secrets
      children:
        kinds: [Secret]
        selector:
          matchLabels: { reconcile.external-secrets.io/managed: 'true' }
      match:
        - parentField:
            expression: >-
              !(object.spec.?target.?creationPolicy.orValue('Owner') in ['Orphan', 'Merge', 'CreateOrMerge']) ? ''
              : object.spec.target.?name.orValue('') != '' ? object.spec.target.name
              : object.metadata.name
      link: Tracking
      recreated: Expected
