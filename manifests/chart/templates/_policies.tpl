{{/*
Every policy that needs RBAC, as a YAML list: its entry in files/policies/ or in `customPolicies`, with
  operator  the name of that file, or the policy's own name
  custom    true if it is not from files/policies/
  wanted    false if it was dropped from the values and is still in the cluster, withdrawing its links
  mode      Enforce or Audit
  writes    whether it needs more than reading
*/}}
{{- define "kinship.policies" -}}
{{- $live := dict -}}
{{- $chosen := .Values.policies | default list -}}
{{- $operators := $chosen -}}
{{- if .Capabilities.APIVersions.Has "kinship.dev/v1alpha1" -}}
  {{- range (lookup "kinship.dev/v1alpha1" "LinkagePolicy" "" "").items -}}
    {{- $release := list (dig "annotations" "meta.helm.sh/release-namespace" "" .metadata) (dig "annotations" "meta.helm.sh/release-name" "" .metadata) -}}
    {{- if deepEqual $release (list $.Release.Namespace $.Release.Name) -}}
      {{- $_ := set $live .metadata.name . -}}
      {{- if not (dig "labels" "kinship.dev/custom" "" .metadata) -}}
        {{- $operators = append $operators (dig "labels" "kinship.dev/operator" "" .metadata) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $byName := dict -}}
{{- range include "kinship.customPolicies" . | fromYamlArray -}}
  {{- $_ := set $byName .name . -}}
{{- end -}}
{{- range $operator := $operators | uniq | sortAlpha -}}
  {{- range $.Files.Get (printf "files/policies/%s.yaml" $operator) | fromYamlArray -}}
    {{- $_ := set . "operator" $operator -}}
    {{- $_ = set . "wanted" (has $operator $chosen) -}}
    {{- if and .wanted (hasKey $byName .name) -}}
      {{- fail (printf "the policy %s is in `customPolicies`, and also comes with %s in `policies`. Remove one of them" .name $operator) -}}
    {{- else if and (or .wanted (hasKey $live .name)) (not (hasKey $byName .name)) -}}
      {{- $_ = set $byName .name . -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- range $name, $policy := $live -}}
  {{- if not (hasKey $byName $name) -}}
    {{- $rules := include "kinship.liveRules" (dict "root" $ "name" $name) | fromYaml -}}
    {{- $_ := set $byName $name (dict "name" $name "operator" $name "custom" true "wanted" false "spec" (pick $policy.spec "mode") "rules" $rules) -}}
  {{- end -}}
{{- end -}}

{{- $modes := .Values.modes | default dict -}}
{{- $policies := list -}}
{{- range $name, $policy := $byName -}}
  {{- $mode := get $modes $name | default (get $modes .operator) | default (ternary "Audit" .spec.mode $.Values.audit) -}}
  {{- $hasLinks := dig $name "status" "writtenKinds" list $live | empty | not -}}
  {{- $_ := set . "mode" $mode -}}
  {{- $_ = set . "writes" (or (ne $mode "Audit") $.Values.rbac.patchInAudit $hasLinks) -}}
  {{- $policies = append $policies . -}}
{{- end -}}
{{- /* A misspelt name must not leave a policy in Enforce. */ -}}
{{- range keys $modes | sortAlpha -}}
  {{- if not (or (hasKey $byName .) ($.Files.Get (printf "files/policies/%s.yaml" .))) -}}
    {{- fail (printf "`modes` names %s, which is neither a shipped policy nor in `customPolicies`" .) -}}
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
