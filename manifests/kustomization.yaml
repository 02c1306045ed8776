apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# There is no `namespace` here, and an overlay must not set one: the Role for Events belongs in `default`.
resources:
  - crd.yaml
  - namespace.yaml
  - rbac.yaml
  - confinement.yaml
  - deployment.yaml
  - pdb.yaml
  - service.yaml
labels:
  - pairs:
      app.kubernetes.io/name: kinship
