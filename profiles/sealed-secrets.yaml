# A SealedSecret owns its Secret, unless it is told not to. With --old-gc-behavior the controller deletes the Secret by
# name all the same (unseal in bitnami-labs/sealed-secrets).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: sealed-secrets
spec:
  describes: { operator: Sealed Secrets, release: v0.36.6, checked: Read }
  parent:
    kinds: [SealedSecret.bitnami.com]
  lookups:
    - name: controller
      from:
        kinds: [Deployment.apps]
        where: object.spec.template.spec.containers.exists(c, c.?image.orValue('').contains('sealed-secrets'))
  rules:
    - name: old-gc-behavior
      children: { kinds: [Secret] }
      match:
        - name: { templates: ['{parent}'] }
      when: >-
        lookups.controller.spec.template.spec.containers.exists(c,
          [c.?command.orValue([]), c.?args.orValue([])].exists(a, '--old-gc-behavior' in a || '--old-gc-behavior=true' in a)
          || c.?env.orValue([]).exists(e, e.name == 'SEALED_SECRETS_OLD_GC_BEHAVIOR' && e.value != 'false'))
      switch: the controller's flag --old-gc-behavior
