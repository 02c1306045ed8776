# Symptom: a run gets the labels and annotations of its Pipeline or Task, so Argo CD prunes it, even while it runs, or
#   deletes it with the Application.
# Policy: guards runs, at the top level; a failed one does not count for the Application's health. They get no owner, as
#   Tekton Results does not clean up a run that has one. A run from the cluster resolver is guarded without a link.
#   Tekton copies a run's guards on to its TaskRuns and Pods, where they do nothing.
# Read: Tekton Pipelines 1.15.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: tekton
spec:
  parent:
    kinds: [Pipeline.tekton.dev, Task.tekton.dev]
  rules:
    - name: pipeline-runs
      children:
        kinds: [PipelineRun.tekton.dev]
        # Tekton copies the metadata in one update. If a patch comes first, that update conflicts and is never repeated.
        # So a run is selected only once it has the label that arrives in that update.
        selector:
          matchExpressions:
            - { key: tekton.dev/pipeline, operator: Exists }
        # A run can also be created with that label, so it must have started, or have tracking metadata already.
        where: &completed >-
          object.?status.?startTime.hasValue()
          || object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].hasValue()
          || object.metadata.?labels[?'app.kubernetes.io/instance'].hasValue()
          || object.metadata.?labels[?'argocd.argoproj.io/instance'].hasValue()
      # Not by label: a run with an embedded spec has the same label, with its own name.
      match:
        - expression: "{'kind': 'Pipeline', 'name': object.?spec.?pipelineRef.?name.orValue('')}"
      link: Tracking
      onGuardTaken: Merge
      health: { ignore: true }

    - name: task-runs
      children:
        kinds: [TaskRun.tekton.dev]
        selector:
          matchExpressions:
            - { key: tekton.dev/task, operator: Exists }
            - { key: tekton.dev/pipelineRun, operator: DoesNotExist }
        where: *completed
      match:
        - expression: "{'kind': 'Task', 'name': object.?spec.?taskRef.?name.orValue('')}"
      link: Tracking
      onGuardTaken: Merge
      health: { ignore: true }

    # A Protect rule writes only to a run with tracking metadata, which arrives in the same update.
    - name: resolved-runs
      children:
        kinds: [PipelineRun.tekton.dev, TaskRun.tekton.dev]
        where: >-
          object.?spec.?pipelineRef.?resolver.orValue('') == 'cluster'
          || object.?spec.?taskRef.?resolver.orValue('') == 'cluster'
      link: Protect
      onGuardTaken: Merge
      health: { ignore: true }
