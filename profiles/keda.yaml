# KEDA's finalizers stop the scaling, and may restore the target's replicas (kedacore/keda, controllers/keda).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: keda
spec:
  describes: { operator: KEDA, release: v2.20.2, checked: Read }
  parent:
    kinds: ['*.keda.sh']
  rules: []
