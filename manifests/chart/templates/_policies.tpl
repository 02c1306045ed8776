{{/*
These templates hand policies to one another as JSON. On text that it cannot write, toYaml gives nothing and no error,
and an upgrade would then delete the policies.
*/}}

{{/* The entries of one file in files/policies/, as a JSON map by name. Takes `root` and `operator`, the file's name. */}}
{{- define "kinship.shippedPolicies" -}}
{{- $byName := dict -}}
{{- range .root.Files.Get (printf "files/policies/%s.yaml" .operator) | fromYamlArray -}}
  {{- $_ := set $byName .name (set . "operator" $.operator) -}}
{{- end -}}
{{- mustToJson $byName -}}
{{- end -}}

{{/* The entries that `policies` and `customPolicies` ask for, as a JSON map by name. */}}
{{- define "kinship.wantedPolicies" -}}
{{- $byName := dict -}}
{{- range $name, $entries := .Values.customPolicies -}}
  {{- range $entries -}}
    {{- if ne .name $name -}}
      {{- fail (printf "customPolicies.%s holds the policy %s. Rename the policy in its own file, and run `kinship generate values` again" $name .name) -}}
    {{- end -}}
    {{- $_ := set $byName $name (merge (dict "operator" $name "custom" true) .) -}}
  {{- end -}}
{{- end -}}
{{- $words := include "kinship.policyWords" . | fromJsonArray -}}
{{- range $operator := without $words "auto" -}}
  {{- range $name, $policy := include "kinship.shippedPolicies" (dict "root" $ "operator" .) | fromJson -}}
    {{- if hasKey $byName $name -}}
      {{- fail (printf "the policy %s is in `customPolicies`, and also comes with %s in `policies`. Remove one of them" $name $operator) -}}
    {{- end -}}
    {{- $_ := set $byName $name $policy -}}
  {{- end -}}
{{- end -}}
{{- if has "auto" $words -}}
  {{- range $name, $policy := include "kinship.autoPolicies" . | fromJson -}}
    {{- $_ := set $byName $name (get $byName $name | default $policy) -}}
  {{- end -}}
{{- end -}}
{{- mustToJson $byName -}}
{{- end -}}

{{/*
Every policy that needs RBAC, as a JSON map by name: its entry in files/policies/ or in `customPolicies`, with
  operator  the name of that file, or the policy's own name
  custom    true if it is not from files/policies/
  wanted    false if it was dropped from the values and is still in the cluster, withdrawing its links
  mode      Enforce or Audit
  writes    whether it needs more than reading
*/}}
{{- define "kinship.policies" -}}
{{- $byName := include "kinship.wantedPolicies" . | fromJson -}}
{{- $modes := .Values.modes | default dict -}}
{{- range $name, $policy := $byName -}}
  {{- $_ := set . "wanted" true -}}
  {{- $_ = set . "mode" (get $modes $name | default (get $modes .operator) | default (ternary "Audit" .spec.mode $.Values.audit)) -}}
{{- end -}}

{{- $live := include "kinship.livePolicies" . | fromJson -}}
{{- range $name, $policy := $live -}}
  {{- if not (hasKey $byName $name) -}}
    {{- $entry := get (include "kinship.shippedPolicies" (dict "root" $ "operator" .operator) | fromJson) $name -}}
    {{- if or .custom (not $entry) -}}
      {{- $rules := include "kinship.liveRules" (dict "root" $ "name" $name) | fromYaml -}}
      {{- $entry = dict "name" $name "custom" true "rules" $rules -}}
    {{- end -}}
    {{- $_ := set $byName $name (set (set $entry "wanted" false) "mode" .mode) -}}
  {{- end -}}
{{- end -}}

{{- range $name, $policy := $byName -}}
  {{- $_ := set . "writes" (or (ne .mode "Audit") $.Values.rbac.patchInAudit (dig $name "hasLinks" false $live)) -}}
{{- end -}}
{{- /* A misspelt name must not leave a policy in Enforce. */ -}}
{{- range keys $modes | sortAlpha -}}
  {{- if not (or (hasKey $byName .) (hasKey ($.Values.customPolicies | default dict) .) ($.Files.Get (printf "files/policies/%s.yaml" .))) -}}
    {{- fail (printf "`modes` names %s, which is neither a shipped policy nor in `customPolicies`" .) -}}
  {{- end -}}
{{- end -}}
{{- mustToJson $byName -}}
{{- end -}}
