{{/* The version of MutatingAdmissionPolicy to install, or nothing if there are to be none. */}}
{{- define "kinship.admissionVersion" -}}
{{- $version := .Values.admission.apiVersion -}}
{{- range list "v1" "v1beta1" "v1alpha1" -}}
  {{- if $.Capabilities.APIVersions.Has (printf "admissionregistration.k8s.io/%s/MutatingAdmissionPolicy" .) -}}
    {{- $version = $version | default . -}}
  {{- end -}}
{{- end -}}
{{- $enabled := toString .Values.admission.enabled -}}
{{- if eq $enabled "true" -}}
  {{- required "the cluster serves no MutatingAdmissionPolicy. Have Argo CD track by annotation instead, or turn the API on (see docs/policy.md#admission). To render without a cluster, set admission.apiVersion" $version -}}
{{- else if ne $enabled "false" -}}
  {{- $version | default "" -}}
{{- end -}}
{{- end -}}

{{/*
The labels that the cluster's Argo CDs track by, as a JSON list. It mirrors src/argocd/tracking-labels.ts. Where the
settings cannot be looked up, as when Argo CD renders the chart, it has the usual labels.
*/}}
{{- define "kinship.liveInstanceLabels" -}}
{{- $base := .Files.Get "files/base.yaml" | fromYaml -}}
{{- $namespaces := list -}}
{{- if .Capabilities.APIVersions.Has "argoproj.io/v1alpha1/Application" -}}
  {{- range (lookup "argoproj.io/v1alpha1" "Application" "" "").items -}}
    {{- $namespaces = append $namespaces (dig "status" "controllerNamespace" "" .) | compact | uniq -}}
  {{- end -}}
  {{- $namespaces = $namespaces | default (list "argocd") -}}
{{- end -}}
{{- $labels := ternary $base.instanceLabels list (empty $namespaces) -}}
{{- range $namespace := $namespaces -}}
  {{- $settings := lookup "v1" "ConfigMap" $namespace "argocd-cm" -}}
  {{- $key := dig "data" "application.instanceLabelKey" "" $settings | default "app.kubernetes.io/instance" -}}
  {{- $method := dig "data" "application.resourceTrackingMethod" "" $settings -}}
  {{- if not (has $method (list "label" "annotation" "annotation+label")) -}}
    {{- $controller := lookup "apps/v1" "StatefulSet" $namespace "argocd-application-controller" -}}
    {{- $container := dig "spec" "template" "spec" "containers" (list dict) $controller | first -}}
    {{- $method = ternary "annotation" "label" (regexMatch ":v?[3-9]\\.[0-9]+\\.[^/]*$" ($container.image | default "")) -}}
  {{- end -}}
  {{- /* The key becomes part of a CEL expression, so text that is no label key is never used. */ -}}
  {{- if or (not $settings) (not (regexMatch $base.labelKeyPattern $key)) -}}
    {{- $labels = concat $labels $base.instanceLabels -}}
  {{- else if eq $method "label" -}}
    {{- $labels = append $labels $key -}}
  {{- end -}}
{{- end -}}
{{- $labels | default list | uniq | sortAlpha | toJson -}}
{{- end -}}

{{/*
The conditions that admission policies share, as a YAML map by name. Those that read the CEL variable `instanceLabels`
get this release's value for it. Those for OpenShift are left out on other clusters.
*/}}
{{- define "kinship.sharedConditions" -}}
{{- $base := (.Files.Get "files/base.yaml" | fromYaml).admission -}}
{{- $conditions := merge dict $base.conditions.fixed (ternary dict $base.conditions.openshift (not .Values.openshift)) -}}
{{- $readingLabels := $base.conditions.readingLabels -}}
{{- $keys := .Values.instanceLabels -}}
{{- if not (kindIs "slice" $keys) -}}
  {{- $keys = include "kinship.liveInstanceLabels" . | fromJsonArray -}}
{{- end -}}
{{- $labels := list -}}
{{- range compact $keys -}}
  {{- $labels = append $labels (squote .) -}}
{{- end -}}
{{- range $name, $expression := $readingLabels -}}
  {{- $_ := set $conditions $name (printf "[[%s]].all(instanceLabels, %s)" (join ", " $labels) $expression) -}}
{{- end -}}
{{- toYaml $conditions -}}
{{- end -}}
