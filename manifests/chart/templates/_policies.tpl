{{/*
Every policy that needs RBAC, as a YAML list: its entry in files/policies/, with
  operator  the name of that file
  wanted    false if it was dropped from `policies` and is still in the cluster, withdrawing its links
  writes    whether it needs more than reading
*/}}
{{- define "kinship.policies" -}}
{{- $live := dict -}}
{{- $operators := .Values.policies | default list -}}
{{- if .Capabilities.APIVersions.Has "kinship.dev/v1alpha1" -}}
  {{- range (lookup "kinship.dev/v1alpha1" "LinkagePolicy" "" "").items -}}
    {{- $release := list (dig "annotations" "meta.helm.sh/release-namespace" "" .metadata) (dig "annotations" "meta.helm.sh/release-name" "" .metadata) -}}
    {{- if deepEqual $release (list $.Release.Namespace $.Release.Name) -}}
      {{- $_ := set $live .metadata.name . -}}
      {{- $operators = append $operators (dig "labels" "kinship.dev/operator" "" .metadata) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $policies := list -}}
{{- range $operator := $operators | uniq | sortAlpha -}}
  {{- range $.Files.Get (printf "files/policies/%s.yaml" $operator) | fromYamlArray -}}
    {{- $wanted := has $operator ($.Values.policies | default list) -}}
    {{- $hasLinks := dig .name "status" "writtenKinds" list $live | empty | not -}}
    {{- $_ := set . "operator" $operator -}}
    {{- $_ = set . "wanted" $wanted -}}
    {{- $_ = set . "writes" (or (not $.Values.audit) $.Values.rbac.patchInAudit $hasLinks) -}}
    {{- if or $wanted (hasKey $live .name) -}}
      {{- $policies = append $policies . -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toYaml $policies -}}
{{- end -}}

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
