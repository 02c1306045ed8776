{{- if .Values.rbac.create }}
{{- $namespaces := include "kinship.namespaces" . | fromYamlArray }}
{{- range $policy := include "kinship.policies" . | fromJson }}
  {{- $name := printf "%s:policy:%s" (include "kinship.prefix" $) .name }}
  {{- $labels := dict "app.kubernetes.io/part-of" "kinship" "kinship.dev/policy" .name }}
  {{- $categories := include "kinship.categories" (dict "root" $ "policy" .) | fromYaml }}

  {{- /* The files hold the widest verbs. */}}
  {{- $rules := dict }}
  {{- range $scope, $widest := .rules }}
    {{- $expanded := include "kinship.expand" (dict "rules" $widest "categories" $categories "scope" $scope) | fromYamlArray }}
    {{- range $expanded }}
      {{- $verbs := ternary .verbs (without .verbs "delete") $.Values.openshift }}
      {{- $_ := set . "verbs" (ternary $verbs (without $verbs "patch" "delete") $policy.writes) }}
    {{- end }}
    {{- $_ := set $rules $scope $expanded }}
  {{- end }}

  {{- $clusterWide := ternary (concat $rules.Namespaced $rules.Cluster) $rules.Cluster (empty $namespaces) }}
  {{- include "kinship.grant" (dict "root" $ "name" $name "namespace" "" "labels" $labels "rules" $clusterWide) }}
  {{- range $namespaces }}
    {{- include "kinship.grant" (dict "root" $ "name" $name "namespace" . "labels" $labels "rules" $rules.Namespaced) }}
  {{- end }}

  {{- /* Where a category's kinds are unknown, the roles that its operator makes for them at least give reading. */}}
  {{- if and .aggregationRule (or .custom (lt (len (compact (values $categories))) (len $categories))) }}
    {{- $readers := dict "root" $ "kind" "ClusterRole" "name" (printf "%s:categories" $name) "namespace" "" "labels" $labels "wave" -1 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "kinship.metadata" $readers }}
aggregationRule: {{- toYaml .aggregationRule | nindent 2 }}
    {{- range $namespaces | default (list "") }}
      {{- include "kinship.binding" (set $readers "namespace" .) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
