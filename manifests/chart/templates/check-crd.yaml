{{- /*
Helm installs crds/ once, and never upgrades it. An older CRD would drop the fields that it does not know, and a policy
that lost a condition would link too much.
*/}}
{{- define "kinship.requireFields" }}
  {{- range $name, $schema := .wanted.properties }}
    {{- $path := printf "%s.%s" $.path $name }}
    {{- if not (hasKey ($.live.properties | default dict) $name) }}
      {{- fail (printf "the cluster's LinkagePolicy CRD lacks %s, and Helm does not update CRDs. First run: helm show crds CHART | kubectl apply --server-side --force-conflicts -f -" $path) }}
    {{- end }}
    {{- $live := get $.live.properties $name }}
    {{- include "kinship.requireFields" (dict "path" $path "wanted" ($schema.items | default $schema) "live" ($live.items | default $live)) }}
  {{- end }}
{{- end }}

{{- $wanted := .Files.Get "crds/linkagepolicies.yaml" | fromYaml }}
{{- $version := first $wanted.spec.versions }}
{{- range dig "spec" "versions" list (lookup $wanted.apiVersion $wanted.kind "" $wanted.metadata.name) }}
  {{- if eq .name $version.name }}
    {{- include "kinship.requireFields" (dict "path" "" "wanted" $version.schema.openAPIV3Schema "live" .schema.openAPIV3Schema) }}
  {{- end }}
{{- end }}
