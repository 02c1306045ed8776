# The KubeVirt resource deletes its CRDs. A VirtualMachine owns the DataVolumes of its templates, and they own their claims.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kubevirt
spec:
  describes: { operator: KubeVirt, release: v1.9.0, checked: Read }
  parent:
    kinds: [KubeVirt.kubevirt.io]
  rules:
    - name: uninstall
      everyInstanceOf: &kinds >-
        ['VirtualMachine.kubevirt.io', 'VirtualMachineInstance.kubevirt.io', 'VirtualMachineInstanceReplicaSet.kubevirt.io']
        + ['backup', 'clone', 'export', 'instancetype', 'migrations', 'plugin', 'pool', 'snapshot'].map(g, '*.' + g + '.kubevirt.io')
      when: parent.?spec.?uninstallStrategy.orValue('') != 'BlockUninstallIfWorkloadsExist'
      switch: spec.uninstallStrategy
      remedy: Set spec.uninstallStrategy to BlockUninstallIfWorkloadsExist first.
    - name: uninstall-when-idle
      everyInstanceOf: *kinds
      unless: { kinds: [VirtualMachine.kubevirt.io, VirtualMachineInstance.kubevirt.io] }
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kubevirt-machines
spec:
  describes: { operator: KubeVirt, release: v1.9.0, checked: Read }
  parent:
    kinds: [VirtualMachine.kubevirt.io, VirtualMachineInstance.kubevirt.io]
  rules: []
