# Generated from policies/kubevirt.yaml by `npm run generate`.
- name: kubevirt
  spec:
    mode: Enforce
    parent:
      kinds:
        - VirtualMachineInstance.kubevirt.io
    rules:
      - name: launchers
        children:
          kinds:
            - Pod
          selector:
            matchLabels:
              kubevirt.io: virt-launcher
        match:
          - owner: {}
        link: None
        recreated: Expected
        health:
          longRunning: true
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - ""
        resources:
          - replicationcontrollers
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apps
        resources:
          - daemonsets
          - deployments
          - replicasets
          - statefulsets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - batch
        resources:
          - cronjobs
          - jobs
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - kubevirt.io
        resources:
          - virtualmachineinstances
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - get
          - list
          - watch
          - patch
    Cluster: []
  admission: {}
