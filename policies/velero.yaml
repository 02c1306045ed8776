# Symptom: Velero copies a Schedule's labels and annotations to its Backups, so Argo CD prunes them, or deletes them with
#   the Application.
# Policy: guards them, at the top level. Expiry is still Velero's job. A Backup never gets an owner: Velero uploads it
#   with its ownerReferences, and a recovery cluster's garbage collector would delete it.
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
      onGuardTaken: Merge
