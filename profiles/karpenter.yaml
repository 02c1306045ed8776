# A NodeClaim's finalizer deletes its Node and its instance (finalize in kubernetes-sigs/karpenter).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: karpenter
spec:
  describes: { operator: Karpenter, release: v1.14.1, checked: Read }
  parent:
    kinds: [NodeClaim.karpenter.sh]
  rules:
    - name: instance
      outside: its cloud instance
    - name: node
      children: { kinds: [Node] }
      match:
        - parentField: { path: status.nodeName }
---
# A NodePool owns its NodeClaims.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: karpenter-pools
spec:
  describes: { operator: Karpenter, release: v1.14.1, checked: Read }
  parent:
    kinds: [NodePool.karpenter.sh]
  rules: []
