# The first policy that is set counts: the resource's, its Namespace's for that service, or the controller's
# (getDeletionPolicy in aws-controllers-k8s/runtime). The outcome is Unknown if the last is needed and the cluster's
# controllers differ in it, or none can be found.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: ack
spec:
  describes: { operator: AWS Controllers for Kubernetes, release: v0.61.0, checked: Read }
  parent:
    kinds: ['*.*.services.k8s.aws']
  lookups:
    - name: controller
      from:
        kinds: [Deployment.apps]
        where: object.spec.template.spec.containers.exists(c, c.?env.orValue([]).exists(e, e.name == 'ACK_SYSTEM_NAMESPACE'))
  rules:
    - name: resource
      outside: its resource in AWS
      when: >-
        cel.bind(key, 'services.k8s.aws/deletion-policy', cel.bind(own, parent.metadata.?annotations.orValue({}),
          cel.bind(shared, parent.apiVersion.split('.')[0] + '.' + key,
            own[?'services.k8s.aws/read-only'].orValue('').lowerAscii() == 'true' ? false
            : key in own ? own[key] == 'delete'
            : namespaceObject.metadata.?annotations[?shared].hasValue() ? namespaceObject.metadata.annotations[shared] == 'delete'
            : !lookups.controller.spec.template.spec.containers.exists(c,
              c.?args.orValue([]).exists(a, a in ['retain', '--deletion-policy=retain']
                || a == '$(DELETION_POLICY)' && c.env.exists(e, e.name == 'DELETION_POLICY' && e.value == 'retain'))))))
      switch: the deletion-policy of the resource, its Namespace or its controller
      remedy: 'Annotate it with services.k8s.aws/deletion-policy: retain first.'
