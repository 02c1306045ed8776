{{- if .Values.confinement.enabled }}
{{- if semverCompare "<1.30.0-0" .Capabilities.KubeVersion.Version }}
  {{- fail "confinement needs ValidatingAdmissionPolicy, of Kubernetes 1.30 and later. Set confinement.enabled=false" }}
{{- end }}
{{- $name := printf "%s-confinement" (include "kinship.prefix" .) }}
{{- $account := dict "OBJECT_NAME" $name "ACCOUNT_NAMESPACE" .Release.Namespace "ACCOUNT_ID" (include "kinship.serviceAccountName" .) }}
{{- range .Files.Get "files/confinement.yaml" | fromYamlArray }}
{{- $spec := toJson .spec }}
{{- range $standIn, $value := $account }}
  {{- $spec = replace $standIn $value $spec }}
{{- end }}
---
apiVersion: {{ .apiVersion }}
kind: {{ .kind }}
{{ include "kinship.metadata" (dict "root" $ "name" $name "namespace" "" "wave" -2 "labels" .metadata.labels) }}
spec: {{- fromJson $spec | toYaml | nindent 2 }}
{{- end }}
{{- end }}
