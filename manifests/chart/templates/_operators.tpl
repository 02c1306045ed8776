{{/* The words of the value `policies`, as a JSON list. `auto` may stand alone or among names. */}}
{{- define "kinship.policyWords" -}}
{{- $value := .Values.policies | default list -}}
{{- ternary $value (list $value) (kindIs "slice" $value) | compact | default list | toJson -}}
{{- end -}}

{{/*
The files in files/policies/ whose operators the cluster serves, as a JSON list. It mirrors src/read/operators.ts.
Argo CD gives Helm the cluster's API versions too, but no categories.
*/}}
{{- define "kinship.servedOperators" -}}
{{- $groups := dict -}}
{{- range .Capabilities.APIVersions -}}
  {{- $_ := set $groups (splitList "/" . | first) true -}}
{{- end -}}
{{- $served := list -}}
{{- range $name, $signs := .Files.Get "files/operators.yaml" | fromYaml -}}
  {{- $found := include "kinship.categories" (dict "root" $ "policy" $signs) | fromYaml | values -}}
  {{- $isServed := and $found (eq (len (compact $found)) (len $found)) -}}
  {{- range .groups -}}
    {{- $isServed = or $isServed (hasKey $groups .) -}}
  {{- end -}}
  {{- if $isServed -}}
    {{- $served = append $served $name -}}
  {{- end -}}
{{- end -}}
{{- toJson $served -}}
{{- end -}}

{{/*
The entries that `policies: auto` stands for, as a JSON map by name. A policy that the release already has stays, so
that an API group which does not answer for a moment costs no links. One that was applied without a chart is left to
whoever applied it.
*/}}
{{- define "kinship.autoPolicies" -}}
{{- $operators := include "kinship.servedOperators" . | fromJsonArray -}}
{{- range include "kinship.livePolicies" . | fromJson -}}
  {{- if not (or .custom .deleting) -}}
    {{- $operators = append $operators .operator -}}
  {{- end -}}
{{- end -}}
{{- $byName := dict -}}
{{- range uniq $operators -}}
  {{- $byName = merge $byName (include "kinship.shippedPolicies" (dict "root" $ "operator" .) | fromJson) -}}
{{- end -}}
{{- if .Capabilities.APIVersions.Has "kinship.dev/v1alpha1" -}}
  {{- range (lookup "kinship.dev/v1alpha1" "LinkagePolicy" "" "").items -}}
    {{- if not (hasKey (.metadata.labels | default dict) "kinship.dev/operator") -}}
      {{- $_ := unset $byName .metadata.name -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- mustToJson $byName -}}
{{- end -}}

{{/* What this rendering chose, as JSON. `kinship doctor` reads it from the Deployment, to say what an upgrade must change. */}}
{{- define "kinship.choices" -}}
{{- $found := list -}}
{{- range include "kinship.wantedPolicies" . | fromJson -}}
  {{- range include "kinship.categories" (dict "root" $ "policy" .) | fromYaml -}}
    {{- range . -}}
      {{- $found = append $found (printf "%s.%s" .plural .group) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $auto := has "auto" (include "kinship.policyWords" . | fromJsonArray) -}}
{{- dict "auto" $auto "subchart" (contains "/charts/" .Template.BasePath) "categoryResources" ($found | uniq | sortAlpha) | toJson -}}
{{- end -}}
