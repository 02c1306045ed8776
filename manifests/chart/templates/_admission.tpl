{{- define "kinship.admissionVersion" -}}
{{- $version := .Values.admission.apiVersion -}}
{{- range list "v1" "v1beta1" "v1alpha1" -}}
  {{- if $.Capabilities.APIVersions.Has (printf "admissionregistration.k8s.io/%s/MutatingAdmissionPolicy" .) -}}
    {{- $version = $version | default . -}}
  {{- end -}}
{{- end -}}
{{- required "the cluster serves no MutatingAdmissionPolicy. Have Argo CD track by annotation instead, or turn the API on (see docs/admission.md). To render without a cluster, set admission.apiVersion" $version -}}
{{- end -}}

{{/*
The conditions that admission policies share, as a YAML map by name. Those that read the CEL variable `instanceLabels`
get this release's value for it. Those for OpenShift are left out on other clusters.
*/}}
{{- define "kinship.sharedConditions" -}}
{{- $base := (.Files.Get "files/base.yaml" | fromYaml).admission.conditions -}}
{{- $conditions := merge dict $base.fixed (ternary dict $base.openshift (not .Values.openshift)) -}}
{{- $labels := list -}}
{{- range .Values.instanceLabels | default list | compact -}}
  {{- $labels = append $labels (squote .) -}}
{{- end -}}
{{- range $name, $expression := $base.readingLabels -}}
  {{- $_ := set $conditions $name (printf "[[%s]].all(instanceLabels, %s)" (join ", " $labels) $expression) -}}
{{- end -}}
{{- toYaml $conditions -}}
{{- end -}}
