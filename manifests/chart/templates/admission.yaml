{{- if and .Values.admission.enabled (not .Values.audit) }}
{{- $version := include "kinship.admissionVersion" . }}
{{- $base := (.Files.Get "files/base.yaml" | fromYaml).admission }}
{{- $shared := include "kinship.sharedConditions" . | fromYaml }}
{{- $namespaces := include "kinship.namespaces" . | fromYamlArray }}
{{- range $policy := include "kinship.policies" . | fromYamlArray }}
{{- $categories := include "kinship.categories" (dict "root" $ "policy" .) | fromYaml }}
{{- $labels := dict "app.kubernetes.io/part-of" "kinship" "kinship.dev/policy" .name }}
{{- range $name, $spec := ternary .admission dict .wanted }}
  {{- $match := $spec.matchConstraints }}
  {{- $_ := set $match "resourceRules" (include "kinship.expand" (dict "rules" $match.resourceRules "categories" $categories) | fromYamlArray) }}
  {{- with $namespaces }}
    {{- $within := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" . }}
    {{- $_ = set $match "namespaceSelector" (dict "matchExpressions" (append (dig "namespaceSelector" "matchExpressions" list $match) $within)) }}
  {{- end }}
  {{- range $spec.matchConditions }}
    {{- $_ = set . "expression" (.expression | default (get $shared .name)) }}
  {{- end }}
  {{- if $.Values.openshift }}
    {{- $_ = set $spec "matchConditions" (concat $spec.matchConditions $base.openshift) }}
  {{- end }}
  {{- if $match.resourceRules }}
  {{- $metadata := include "kinship.metadata" (dict "root" $ "name" $name "namespace" "" "wave" 1 "labels" $labels) }}
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicy
{{ $metadata }}
spec: {{- toYaml $spec | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
{{ $metadata }}
spec: {{- merge (dict "policyName" $name) $base.binding | toYaml | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
