# Symptom: PVCs get their installation's labels and annotations but no owner. Whenever a PVC's StatefulSet is away, Argo CD
#   prunes it, or deletes it with the Application, whatever its `reclaimPolicy`.
# Policy: guards them. Argo CD draws a PVC under its StatefulSet while there is one, and else at the top level.
# Read: Altinity ClickHouse operator 0.25.6.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: clickhouse
spec:
  parent:
    kinds: [ClickHouseInstallation.clickhouse.altinity.com]
  rules:
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim]
        selector:
          matchExpressions:
            - { key: clickhouse.altinity.com/chi, operator: Exists }
      match:
        - label: { key: clickhouse.altinity.com/chi }
      link: Tracking
---
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: clickhouse-keeper
spec:
  parent:
    kinds: [ClickHouseKeeperInstallation.clickhouse-keeper.altinity.com]
  rules:
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim]
        selector:
          matchExpressions:
            - { key: clickhouse-keeper.altinity.com/chk, operator: Exists }
      match:
        - label: { key: clickhouse-keeper.altinity.com/chk }
      link: Tracking
