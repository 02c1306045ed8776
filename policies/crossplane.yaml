# Symptom: Crossplane copies a claim's tracking metadata to its composite, so Argo CD shows the Application OutOfSync,
#   prunes the composite, or deletes it with the Application ahead of the claim.
# Policy: guards every composite and shows it at the top level of its claim's Application, whenever its XRD is defined.
#   Deleting a claim still makes Crossplane delete the composite. Composites of Crossplane 2 that have no claim need nothing.
# Read: Crossplane 1.14, 1.20.11 and 2.3.4.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: crossplane
spec:
  parent:
    categories: [claim]
  rules:
    - name: composites
      children:
        categories: [composite]
      match:
        - claimRef: {}
      link: Tracking
