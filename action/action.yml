name: Kinship impact
description: >-
  Says what a pull request would make Argo CD delete, in one comment that it keeps up to date, and fails if that
  includes data. It needs a checkout with fetch-depth 0, a kubeconfig, and kinship, helm and kustomize on the PATH.
inputs:
  path:
    description: The clone, relative to the workspace.
    default: .
  fail-on:
    description: Fail if "data" is deleted, or "any" object. What cannot be judged fails both.
    default: data
  arguments:
    description: Further arguments for kinship impact, one on each line.
    default: ''
  name:
    description: Tells the comments apart, if one pull request is checked against several clusters.
    default: default
  token:
    description: A token that may write to pull requests. Kinship is not given it.
    default: ${{ github.token }}
runs:
  using: node24
  main: main.mjs
