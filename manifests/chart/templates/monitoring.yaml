{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "kinship.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) }}
spec:
  selector:
    {{- /* Not by the instance label, which Argo CD may overwrite on the Service. */}}
    matchLabels:
      app.kubernetes.io/name: kinship
  endpoints:
    - port: metrics
      {{- with .Values.serviceMonitor.interval }}
      interval: {{ . }}
      {{- end }}
{{- end }}

{{- if .Values.prometheusRule.enabled }}
{{- $spec := .Files.Get "files/alerts.yaml" | fromYaml }}
{{- range $rule := (first $spec.groups).rules }}
  {{- if eq .alert "KinshipAbsent" }}
    {{- $_ := set . "expr" (include "kinship.absence" $) }}
  {{- end }}
  {{- if and (eq .alert "KinshipDoctorFailing") (not (contains "kinship" (include "kinship.fullname" $))) }}
    {{- $_ := set . "expr" (replace ".*kinship.*" (include "kinship.fullname" $) .expr) }}
  {{- end }}
  {{- with $.Values.prometheusRule.runbookUrl }}
    {{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" . (lower $rule.alert)) }}
  {{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "kinship.metadata" (dict "root" . "labels" .Values.prometheusRule.labels) }}
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}

{{- with .Values.dashboard }}
{{- if .enabled }}
{{- $name := printf "%s-dashboard" (include "kinship.fullname" $) }}
---
apiVersion: v1
kind: ConfigMap
{{ include "kinship.metadata" (dict "root" $ "name" $name "labels" .labels "annotations" .annotations) }}
data:
  kinship.json: | {{- $.Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
{{- end }}
