# Symptom: Velero copies a Schedule's labels and annotations to its Backups, so Argo CD prunes them, or deletes them with
#   the Application.
# Policy: guards them, at the top level. Expiry is still Velero's job.
# Read: Velero 1.18.1.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: velero
spec:
  parent:
    kinds: [Schedule.velero.io]
  rules:
    - name: backups
      children:
        kinds: [Backup.velero.io]
        selector:
          matchExpressions:
            - { key: velero.io/schedule-name, operator: Exists }
      match:
        - label: { key: velero.io/schedule-name }
      link: Tracking
