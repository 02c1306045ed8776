{{/* "true" if Helm can look into the cluster, and nothing under Argo CD or `helm template`. It sets `definitions`. */}}
{{- define "kinship.seesCluster" -}}
{{- if not (hasKey . "definitions") -}}
  {{- /* The list can be large, so it is read once. */ -}}
  {{- $_ := set . "definitions" (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "") -}}
{{- end -}}
{{- if .definitions -}}true{{- end -}}
{{- end -}}

{{/*
RBAC and admission know no API categories. This gives, as a YAML map, the resources in each category that a policy
names: all of `categoryGroups`, and those that the cluster defines now. Takes `root` and `policy`.
*/}}
{{- define "kinship.categories" -}}
{{- $root := .root -}}
{{- $groups := ternary $root.Values.categoryGroups list (kindIs "slice" $root.Values.categoryGroups) -}}
{{- $found := dict -}}
{{- range $category := .policy.categories -}}
  {{- $resources := list -}}
  {{- range sortAlpha $groups -}}
    {{- $resources = append $resources (dict "group" . "plural" "*" "scope" "Namespaced") -}}
  {{- end -}}
  {{- if include "kinship.seesCluster" $root -}}
    {{- range $root.definitions.items -}}
      {{- if has $category (.spec.names.categories | default list) -}}
        {{- $resources = append $resources (dict "group" .spec.group "plural" .spec.names.plural "scope" .spec.scope) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $found (printf "category:%s" $category) $resources -}}
{{- end -}}
{{- toYaml $found -}}
{{- end -}}

{{/*
Rules as a YAML list, in which one for the stand-in group `category:NAME` has become one for each of its resources.
Takes `rules`, `categories`, and optionally `scope`, to keep only the category's resources of that scope.
*/}}
{{- define "kinship.expand" -}}
{{- $rules := list -}}
{{- range $rule := .rules -}}
  {{- if hasKey $.categories (first .apiGroups) -}}
    {{- range get $.categories (first .apiGroups) -}}
      {{- if eq .scope ($.scope | default .scope) -}}
        {{- $rules = append $rules (merge (dict "apiGroups" (list .group) "resources" (list .plural)) $rule) -}}
      {{- end -}}
    {{- end -}}
  {{- else -}}
    {{- $rules = append $rules $rule -}}
  {{- end -}}
{{- end -}}
{{- toYaml $rules -}}
{{- end -}}
