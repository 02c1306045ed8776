# A Workflow gets a finalizer if it has artifacts to collect (argoproj/argo-workflows, workflow/controller/artifact_gc.go).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: argo-workflows
spec:
  describes: { operator: Argo Workflows, release: v4.1.2, checked: Read }
  parent:
    kinds:
      [
        Workflow.argoproj.io,
        CronWorkflow.argoproj.io,
        WorkflowTemplate.argoproj.io,
        ClusterWorkflowTemplate.argoproj.io,
      ]
  rules:
    - name: artifacts
      outside: its artifacts in object storage
      when: "'workflows.argoproj.io/artifact-gc' in parent.metadata.?finalizers.orValue([])"
      switch: artifactGC
