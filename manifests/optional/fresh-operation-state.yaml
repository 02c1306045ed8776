# A sync that is requested by writing an Application's `operation`, as scripts and Kargo before 1.1.2 do, inherits parts
# of the last operation. After a selective sync, it skips resources and reports Succeeded.
#
# This drops a finished `status.operationState` in the write that requests the next operation, as Argo CD's own API server
# does. It never touches a running operation. Apply it to the cluster that holds the Applications; Kinship is not needed.
#
# Kubernetes 1.34 and 1.35 need these flags on the API server:
#   --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true
# From 1.36 the API is stable, and only the apiVersion differs:
#   sed 's|k8s.io/v1beta1$|k8s.io/v1|' fresh-operation-state.yaml | kubectl apply -f -
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: kinship-fresh-operation-state
  labels:
    app.kubernetes.io/part-of: kinship
spec:
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: ['*']
        resources: [applications]
        operations: [UPDATE]
  matchConditions:
    - name: requests-an-operation
      expression: has(object.operation) && !has(oldObject.operation)
    # Both sides, because a writer may send back a state that it read before the running operation began.
    - name: last-one-has-finished
      expression: >-
        object.?status.?operationState.?phase.orValue('') in ['Succeeded', 'Failed', 'Error'] &&
        !(oldObject.?status.?operationState.?phase.orValue('') in ['Running', 'Terminating'])
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: "[JSONPatch{op: 'remove', path: '/status/operationState'}]"
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: kinship-fresh-operation-state
  labels:
    app.kubernetes.io/part-of: kinship
spec:
  policyName: kinship-fresh-operation-state
