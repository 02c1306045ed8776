# Argo Rollouts sets no finalizer, and only what these own goes with them (argoproj/argo-rollouts).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: argo-rollouts
spec:
  describes: { operator: Argo Rollouts, release: v1.9.1, checked: Read }
  parent:
    kinds:
      - Rollout.argoproj.io
      - Experiment.argoproj.io
      - AnalysisRun.argoproj.io
      - AnalysisTemplate.argoproj.io
      - ClusterAnalysisTemplate.argoproj.io
  rules: []
