{{/*
Binds a role to an account. Takes `root`, `kind`, `name`, `namespace` ("" for the cluster), `labels` and `account`
(default: the controller's).
*/}}
{{- define "kinship.binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ ternary "ClusterRoleBinding" "RoleBinding" (empty .namespace) }}
{{ include "kinship.metadata" (set (pick . "root" "name" "namespace" "labels") "wave" -1) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ .name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ .account | default (include "kinship.serviceAccountName" .root) | quote }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{/* A role and its binding, or nothing without rules. Takes `root`, `name`, `namespace`, `labels`, `account` and `rules`. */}}
{{- define "kinship.grant" }}
{{- if .rules }}
{{- $role := dict "root" .root "name" .name "namespace" .namespace "labels" .labels "account" .account "wave" -1 }}
{{- $_ := set $role "kind" (ternary "ClusterRole" "Role" (empty .namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role.kind }}
{{ include "kinship.metadata" $role }}
rules: {{- toYaml .rules | nindent 2 }}
{{- include "kinship.binding" $role }}
{{- end }}
{{- end }}
