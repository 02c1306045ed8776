{{/* What an earlier install or upgrade left in the cluster. Argo CD and `helm template` see none of it. */}}

{{/* The release's LinkagePolicies, as a JSON map by name. Each has `operator`, `custom`, `mode`, `deleting` and `hasLinks`. */}}
{{- define "kinship.livePolicies" -}}
{{- $live := dict -}}
{{- if .Capabilities.APIVersions.Has "kinship.dev/v1alpha1" -}}
  {{- range (lookup "kinship.dev/v1alpha1" "LinkagePolicy" "" "").items -}}
    {{- $annotations := .metadata.annotations | default dict -}}
    {{- $labels := .metadata.labels | default dict -}}
    {{- $release := list (get $annotations "meta.helm.sh/release-namespace") (get $annotations "meta.helm.sh/release-name") -}}
    {{- if deepEqual $release (list $.Release.Namespace $.Release.Name) -}}
      {{- $policy := dict "operator" (get $labels "kinship.dev/operator") "custom" (hasKey $labels "kinship.dev/custom") -}}
      {{- $_ := set $policy "mode" (.spec.mode | default "Enforce") -}}
      {{- $_ = set $policy "deleting" (hasKey .metadata "deletionTimestamp") -}}
      {{- $_ = set $policy "hasLinks" (dig "status" "writtenKinds" list . | empty | not) -}}
      {{- $_ = set $live .metadata.name $policy -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- mustToJson $live -}}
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
