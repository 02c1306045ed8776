apiVersion: v2
name: kinship
description: See what operators make, know what a change destroys, and have the cluster refuse it
type: application
# `npm run generate` copies these two from package.json.
version: 0.3.0
appVersion: 0.3.0
keywords: [argocd, gitops, operator]
