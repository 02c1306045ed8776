{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
{{ include "kinship.metadata" (dict "root" . "name" (include "kinship.serviceAccountName" .) "wave" -1 "annotations" .Values.serviceAccount.annotations) }}
{{- end }}

{{- if .Values.rbac.create }}
{{- $rules := (.Files.Get "files/base.yaml" | fromYaml).rules }}
{{- $prefix := include "kinship.prefix" . }}
{{- include "kinship.grant" (dict "root" . "name" $prefix "namespace" "" "rules" $rules.kinship) }}
{{- include "kinship.grant" (dict "root" . "name" (printf "%s-events" $prefix) "namespace" "default" "rules" (get $rules "kinship-events")) }}
{{- include "kinship.grant" (dict "root" . "name" (printf "%s-leader-election" (include "kinship.fullname" .)) "namespace" .Release.Namespace "rules" (get $rules "kinship-leader-election")) }}
{{- include "kinship.grant" (dict "root" . "name" (printf "%s:extra" $prefix) "namespace" "" "rules" .Values.rbac.extraRules) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "kinship.metadata" (dict "root" . "name" (printf "%s-view" $prefix) "namespace" "" "wave" -1 "labels" (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) }}
rules: {{- get $rules "kinship-view" | toYaml | nindent 2 }}
{{- end }}
