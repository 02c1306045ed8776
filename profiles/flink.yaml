# A job is cancelled without a savepoint. One whose upgradeMode is stateless loses its state at every upgrade, so that is
# not counted. The operator's own default for the switch is in a file that it merges with others, and is not read.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: flink
spec:
  describes: { operator: Flink operator, release: 1.15.0, checked: Read }
  parent:
    kinds: [FlinkDeployment.flink.apache.org, FlinkSessionJob.flink.apache.org]
  rules:
    - name: state
      outside: the job's state
      when: >-
        parent.spec.?job.?upgradeMode.orValue('stateless') != 'stateless'
        && string(parent.spec.?flinkConfiguration[?'kubernetes.operator.job.savepoint-on-deletion'].orValue('')) != 'true'
      uncertain: it takes no savepoint unless its own configuration says so
      remedy: Set kubernetes.operator.job.savepoint-on-deletion to "true" in spec.flinkConfiguration first.
    - name: high-availability
      children:
        kinds: [ConfigMap]
        selector: { matchLabels: { type: flink-native-kubernetes } }
      match:
        - expression: "{'name': object.metadata.labels.?app.orValue(''), 'kind': 'FlinkDeployment'}"
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: flink-snapshots
spec:
  describes: { operator: Flink operator, release: 1.15.0, checked: Read }
  parent:
    kinds: [FlinkStateSnapshot.flink.apache.org]
  rules:
    - name: savepoint
      outside: the savepoint
      when: has(parent.spec.savepoint) && parent.spec.savepoint.?disposeOnDelete.orValue(true)
      switch: spec.savepoint.disposeOnDelete
      remedy: Set spec.savepoint.disposeOnDelete to false first.
