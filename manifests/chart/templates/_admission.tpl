{{- define "kinship.admissionVersion" -}}
{{- $version := .Values.admission.apiVersion -}}
{{- range list "v1" "v1beta1" "v1alpha1" -}}
  {{- if $.Capabilities.APIVersions.Has (printf "admissionregistration.k8s.io/%s/MutatingAdmissionPolicy" .) -}}
    {{- $version = $version | default . -}}
  {{- end -}}
{{- end -}}
{{- required "the cluster serves no MutatingAdmissionPolicy. Have Argo CD track by annotation instead, or turn the API on (see docs/admission.md). To render without a cluster, set admission.apiVersion" $version -}}
{{- end -}}

{{/* CEL that is true if `term` is for any of `labels`. */}}
{{- define "kinship.anyLabel" -}}
{{- $terms := list -}}
{{- range .labels -}}
  {{- $terms = append $terms (replace "LABEL_KEY" . $.term) -}}
{{- end -}}
{{- if gt (len $terms) 1 }}({{ join " || " $terms }}){{ else }}{{ first $terms | default "false" }}{{ end -}}
{{- end -}}

{{/* The conditions that all anchoring policies share, for this release's instanceLabels, as a YAML map. */}}
{{- define "kinship.sharedConditions" -}}
{{- $base := .Files.Get "files/base.yaml" | fromYaml -}}
{{- $conditions := $base.admission.shared -}}
{{- range $base.admission.labelTerms -}}
  {{- $default := include "kinship.anyLabel" (dict "term" . "labels" $base.instanceLabels) -}}
  {{- $own := include "kinship.anyLabel" (dict "term" . "labels" ($.Values.instanceLabels | default list | compact)) -}}
  {{- range $name, $expression := $conditions -}}
    {{- $_ := set $conditions $name (replace $default $own $expression) -}}
  {{- end -}}
{{- end -}}
{{- toYaml $conditions -}}
{{- end -}}
