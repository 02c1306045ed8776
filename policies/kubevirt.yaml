# Symptom: a virtual machine's launcher has `restartPolicy: Never`, so Argo CD shows the ready Pod as Progressing for ever.
# Policy: annotates it so that ready means Healthy. KubeVirt updates only a fixed list of the Pod's annotations.
# Read: KubeVirt 1.9.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: kubevirt
spec:
  parent:
    kinds: [VirtualMachineInstance.kubevirt.io]
  rules:
    - name: launchers
      children:
        kinds: [Pod]
        selector:
          matchLabels: { kubevirt.io: virt-launcher }
      match:
        - owner: {}
      link: None
      recreated: Expected
      health: { longRunning: true }
