# A DataImportCron with retentionPolicy: None labels what it imports for cleanup. The label decides, and not the policy
# that it has now. The CDI resource owns its CRDs, and a DataVolume its claim.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: cdi
spec:
  describes: { operator: Containerized Data Importer, release: v1.66.0, checked: Read }
  parent:
    kinds: [DataImportCron.cdi.kubevirt.io]
  rules:
    - name: imports
      children:
        kinds:
          [
            DataSource.cdi.kubevirt.io,
            DataVolume.cdi.kubevirt.io,
            PersistentVolumeClaim,
            VolumeSnapshot.snapshot.storage.k8s.io,
          ]
        selector: { matchLabels: { cdi.kubevirt.io/dataImportCron.cleanup: 'true' } }
      match:
        - label: { key: cdi.kubevirt.io/dataImportCron }
      remedy: Remove its label cdi.kubevirt.io/dataImportCron.cleanup first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: cdi-operator
spec:
  describes: { operator: Containerized Data Importer, release: v1.66.0, checked: Read }
  parent:
    kinds: [CDI.cdi.kubevirt.io]
  rules:
    - name: uninstall
      everyInstanceOf: "['DataVolume.cdi.kubevirt.io', 'DataImportCron.cdi.kubevirt.io', 'DataSource.cdi.kubevirt.io']"
      when: parent.?spec.?uninstallStrategy.orValue('') != 'BlockUninstallIfWorkloadsExist'
      switch: spec.uninstallStrategy
      remedy: Set spec.uninstallStrategy to BlockUninstallIfWorkloadsExist first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: cdi-others
spec:
  describes: { operator: Containerized Data Importer, release: v1.66.0, checked: Read }
  parent:
    kinds: [DataSource.cdi.kubevirt.io, DataVolume.cdi.kubevirt.io]
  rules: []
