# Read in GoogleCloudPlatform/k8s-config-connector, pkg/controller/tf/controller.go. Config Connector also abandons a
# resource whose CRD is being deleted, which this profile does not rely on.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: config-connector
spec:
  describes: { operator: Config Connector, release: v1.155.1, checked: Read }
  parent:
    kinds: ['*.*.cnrm.cloud.google.com']
    # These groups configure Config Connector itself.
    where: "!object.apiVersion.contains('core.cnrm.')"
  rules:
    - name: resource
      outside: its resource in Google Cloud
      when: parent.metadata.?annotations[?'cnrm.cloud.google.com/deletion-policy'].orValue('') != 'abandon'
      switch: cnrm.cloud.google.com/deletion-policy
      remedy: 'Annotate it with cnrm.cloud.google.com/deletion-policy: abandon first.'
