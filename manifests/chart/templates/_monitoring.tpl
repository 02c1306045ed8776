{{/*
The expression of KinshipAbsent. It expects each shard's Lease by name: in each of `prometheusRule.clusters`, or else in
some cluster and in every cluster that has reported it in the last six hours.
*/}}
{{- define "kinship.absence" -}}
{{- $parts := list -}}
{{- range include "kinship.shards" . | fromYamlArray -}}
  {{- $lease := printf "namespace=%q, lease=%q" $.Release.Namespace .fullname -}}
  {{- range $.Values.prometheusRule.clusters -}}
    {{- $parts = append $parts (printf "absent(kinship_leader{cluster=%q, %s})" . $lease) -}}
  {{- else -}}
    {{- $series := printf "kinship_leader{%s}" $lease -}}
    {{- $each := "group by (cluster, namespace, lease)" -}}
    {{- $parts = append $parts (printf "(%s (last_over_time(%s[6h])) unless %s (%s) or on () absent(%s))" $each $series $each $series $series) -}}
  {{- end -}}
{{- end -}}
{{- join "\nor " $parts -}}
{{- end -}}
