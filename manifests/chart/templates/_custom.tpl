{{/* The entries of `customPolicies`, as a YAML list. */}}
{{- define "kinship.customPolicies" -}}
{{- $policies := list -}}
{{- range $name, $entries := .Values.customPolicies -}}
  {{- range $entries | deepCopy -}}
    {{- if ne .name $name -}}
      {{- fail (printf "customPolicies.%s holds the policy %s. Rename the policy in its own file, and run `kinship generate values` again" $name .name) -}}
    {{- end -}}
    {{- $policies = append $policies (merge (dict "operator" $name "wanted" true "custom" true) .) -}}
  {{- end -}}
{{- end -}}
{{- toYaml $policies -}}
{{- end -}}

{{/*
The RBAC rules that a policy has in the cluster, as YAML. A policy that was dropped from `customPolicies` needs them to
withdraw its links, and the values no longer say what they are. Takes `root` and `name`.
*/}}
{{- define "kinship.liveRules" -}}
{{- $name := printf "%s:policy:%s" (include "kinship.prefix" .root) .name -}}
{{- $rules := dict "Namespaced" list "Cluster" list -}}
{{- if .root.Values.rbac.create -}}
  {{- $_ := set $rules "Cluster" ((lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" $name).rules | default list) -}}
  {{- /* Whoever may edit a Role in one namespace must not gain rights in the others, so only common rules are kept. */ -}}
  {{- $first := true -}}
  {{- range include "kinship.namespaces" .root | fromYamlArray -}}
    {{- with (lookup "rbac.authorization.k8s.io/v1" "Role" . $name).rules -}}
      {{- $common := list -}}
      {{- range . -}}
        {{- if or $first (has . $rules.Namespaced) -}}
          {{- $common = append $common . -}}
        {{- end -}}
      {{- end -}}
      {{- $_ = set $rules "Namespaced" $common -}}
      {{- $first = false -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toYaml $rules -}}
{{- end -}}
