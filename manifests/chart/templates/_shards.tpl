{{/* The Deployments, as a YAML list with every default filled in. Without `shards` there is one. */}}
{{- define "kinship.shards" -}}
{{- $shards := list -}}
{{- $all := .Values.namespaces | default list -}}
{{- range .Values.shards | default (list dict) -}}
  {{- $shard := pick $.Values "replicaCount" "resources" | deepCopy -}}
  {{- $shard = mergeOverwrite $shard (deepCopy .) -}}
  {{- $_ := set $shard "namespaces" (.namespaces | default $all | sortAlpha) -}}
  {{- $_ = set $shard "fullname" (list (include "kinship.fullname" $) .name | compact | join "-") -}}
  {{- $_ = set $shard "labels" (ternary (dict "kinship.dev/shard" .name) dict (hasKey . "name")) -}}
  {{- $_ = set $shard "selector" (merge (include "kinship.selectorLabels" $ | fromYaml) $shard.labels) -}}
  {{- if and .name (not .namespaces) (not .policySelector) -}}
    {{- fail (printf "shard %s needs namespaces or a policySelector" .name) -}}
  {{- end -}}
  {{- range .namespaces -}}
    {{- if and $all (not (has . $all)) -}}
      {{- fail (printf "shard %s has namespace %s, which is not in `namespaces`" $shard.name .) -}}
    {{- end -}}
  {{- end -}}
  {{- range $shards -}}
    {{- include "kinship.refuseOverlap" (list . $shard) -}}
  {{- end -}}
  {{- $shards = append $shards $shard -}}
{{- end -}}
{{- toYaml $shards -}}
{{- end -}}

{{/* Two shards on one child would each take the other's work for their own. Different selectors are taken on trust. */}}
{{- define "kinship.refuseOverlap" -}}
{{- $a := first . -}}
{{- $b := last . -}}
{{- if eq $a.name $b.name -}}
  {{- fail (printf "two shards are named %s" $a.name) -}}
{{- end -}}
{{- $selectors := list $a.policySelector $b.policySelector | compact | uniq -}}
{{- $both := concat $a.namespaces $b.namespaces -}}
{{- $shared := or (not $a.namespaces) (not $b.namespaces) (lt (len (uniq $both)) (len $both)) -}}
{{- if and $shared (lt (len $selectors) 2) -}}
  {{- fail (printf "shards %s and %s overlap: give them different namespaces or different policySelectors" $a.name $b.name) -}}
{{- end -}}
{{- end -}}

{{/* The namespaces that some shard watches, as a YAML list. Empty means all. */}}
{{- define "kinship.namespaces" -}}
{{- $names := list -}}
{{- $everywhere := false -}}
{{- range include "kinship.shards" . | fromYamlArray -}}
  {{- $names = concat $names .namespaces -}}
  {{- $everywhere = or $everywhere (not .namespaces) -}}
{{- end -}}
{{- ternary list ($names | uniq | sortAlpha) $everywhere | toYaml -}}
{{- end -}}

{{/* The name of the Deployment that keeps the guard's records: the first that watches all namespaces, if any. */}}
{{- define "kinship.guardShard" -}}
{{- $names := list -}}
{{- range include "kinship.shards" . | fromYamlArray -}}
  {{- if and $.Values.guard.enabled (not .namespaces) -}}
    {{- $names = append $names .fullname -}}
  {{- end -}}
{{- end -}}
{{- first $names | default "" -}}
{{- end -}}
