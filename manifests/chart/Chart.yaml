apiVersion: v2
name: kinship
description: Makes Argo CD show what operators create, and keeps it from deleting any of it by mistake
type: application
# `npm run generate` copies these two from package.json.
version: 0.2.0
appVersion: 0.2.0
keywords: [argocd, gitops, operator]
