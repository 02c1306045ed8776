# A Certificate's Secret stays, unless --enable-certificate-owner-ref has made the Certificate its owner. The only
# finalizer is a Challenge's, which removes what the Challenge presented (cert-manager/cert-manager, pkg/controller).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: cert-manager
spec:
  describes: { operator: cert-manager, release: v1.21.1, checked: Read }
  parent:
    kinds: ['*.cert-manager.io', '*.acme.cert-manager.io']
  rules: []
