{{/*
RBAC and admission know no API categories. This gives, as a YAML map, the resources in each category that a policy
names: all of `categoryGroups`, or else those that the cluster defines now. Takes `root` and `policy`.
*/}}
{{- define "kinship.categories" -}}
{{- $root := .root -}}
{{- $found := dict -}}
{{- if and .policy.categories (not $root.Values.categoryGroups) (not (hasKey $root "definitions")) -}}
  {{- /* The list can be large, so it is read once. */ -}}
  {{- $_ := set $root "definitions" (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "").items -}}
{{- end -}}
{{- range $category := .policy.categories -}}
  {{- $resources := list -}}
  {{- range $root.Values.categoryGroups | default list | sortAlpha -}}
    {{- $resources = append $resources (dict "group" . "plural" "*" "scope" "Namespaced") -}}
  {{- end -}}
  {{- range $root.definitions -}}
    {{- if has $category (.spec.names.categories | default list) -}}
      {{- $resources = append $resources (dict "group" .spec.group "plural" .spec.names.plural "scope" .spec.scope) -}}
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
