{{- if .Values.guard.enabled }}
{{- if semverCompare "<1.30.0-0" .Capabilities.KubeVersion.Version }}
  {{- fail "the guard needs ValidatingAdmissionPolicy, of Kubernetes 1.30 and later. Set guard.enabled=false" }}
{{- end }}
{{- if not (include "kinship.guardShard" .) }}
  {{- fail "the guard needs a controller that watches all namespaces, because a deletion can reach data in any of them" }}
{{- end }}
{{- $guard := .Files.Get "files/guard.yaml" | fromYaml }}
{{- /* The CRD is not in crds/, so that switching the guard off removes its records. */}}
{{- range $guard.objects }}
{{- $spec := .spec }}
{{- if hasKey $spec "validationActions" }}
  {{- $_ := set $spec "validationActions" (list ($.Values.guard.action | default "Deny")) }}
{{- end }}
---
apiVersion: {{ .apiVersion }}
kind: {{ .kind }}
{{ include "kinship.metadata" (dict "root" $ "name" .metadata.name "namespace" "" "wave" (ternary -1 1 (hasKey $spec "names")) "labels" .metadata.labels) }}
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}

{{- if .Values.rbac.create }}
{{- /* A wildcard for all API groups would include Secrets, so the role names each operator's. */}}
{{- $groups := list }}
{{- range concat (list "argoproj.io") (.Values.guard.apiGroups | default list) (toStrings .Capabilities.APIVersions) }}
  {{- $group := splitList "/" . | first }}
  {{- if and (contains "." $group) (not (has $group $guard.otherGroups)) }}
    {{- $groups = append $groups $group }}
  {{- end }}
{{- end }}
{{- $operators := dict "apiGroups" ($groups | uniq | sortAlpha) "resources" (list "*") "verbs" (list "list" "watch") }}
{{- include "kinship.grant" (dict "root" . "name" (printf "%s:guard" (include "kinship.prefix" .)) "namespace" "" "rules" (append $guard.rules $operators)) }}
{{- end }}
{{- end }}
