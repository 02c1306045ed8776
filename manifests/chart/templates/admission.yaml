{{- $enforces := or (not .Values.audit) (has "Enforce" (values (.Values.modes | default dict))) }}
{{- $version := and $enforces (include "kinship.admissionVersion" .) }}
{{- if $version }}
{{- $base := (.Files.Get "files/base.yaml" | fromYaml).admission }}
{{- $shared := include "kinship.sharedConditions" . | fromYaml }}
{{- $namespaces := include "kinship.namespaces" . | fromYamlArray }}
{{- range $policy := include "kinship.policies" . | fromJson }}
{{- $categories := include "kinship.categories" (dict "root" $ "policy" .) | fromYaml }}
{{- $labels := dict "app.kubernetes.io/part-of" "kinship" "kinship.dev/policy" .name }}
{{- range $name, $spec := ternary .admission dict (and .wanted (eq .mode "Enforce")) }}
  {{- $match := $spec.matchConstraints }}
  {{- $_ := set $match "resourceRules" (include "kinship.expand" (dict "rules" $match.resourceRules "categories" $categories) | fromYamlArray) }}
  {{- with $namespaces }}
    {{- $within := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" . }}
    {{- $_ = set $match "namespaceSelector" (dict "matchExpressions" (append (dig "namespaceSelector" "matchExpressions" list $match) $within)) }}
  {{- end }}
  {{- $conditions := list }}
  {{- range $condition := $spec.matchConditions }}
    {{- with .expression | default (get $shared .name) }}
      {{- $conditions = append $conditions (dict "name" $condition.name "expression" .) }}
    {{- else }}
      {{- if not (hasKey $base.conditions.openshift .name) }}
        {{- fail (printf "the policy %s needs the admission condition %s, which this chart lacks. Run `kinship generate values` again, with the chart's version of Kinship" $policy.name .name) }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $_ = set $spec "matchConditions" $conditions }}
  {{- if $match.resourceRules }}
  {{- $metadata := include "kinship.metadata" (dict "root" $ "name" $name "namespace" "" "wave" 1 "labels" $labels) }}
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicy
{{ $metadata }}
spec: {{- include "kinship.verbatim" $spec | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
{{ $metadata }}
spec: {{- merge (dict "policyName" $name) $base.binding | toYaml | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
