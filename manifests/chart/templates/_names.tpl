{{/* Short enough for the suffixes that shards and the Service add. */}}
{{- define "kinship.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-kinship" .Release.Name) (contains "kinship" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 42 | trimAll "-." -}}
{{- end -}}

{{- define "kinship.serviceAccountName" -}}
{{- if .Values.serviceAccount.create -}}
{{- .Values.serviceAccount.name | default (include "kinship.fullname" .) -}}
{{- else -}}
{{- required "serviceAccount.name is needed when serviceAccount.create is false" .Values.serviceAccount.name -}}
{{- end -}}
{{- end -}}

{{- define "kinship.selectorLabels" -}}
app.kubernetes.io/name: kinship
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/*
An object's metadata. Takes `root`, and optionally `name` (default: the full name), `namespace` (default: the
release's; "" for a cluster-scoped object), `wave`, `labels` and `annotations`.

Argo CD's waves: -2 confinement, -1 RBAC, 0 the controller and the policies, 1 admission and the CronJob. It prunes
in the reverse order, so a policy's RBAC outlasts its withdrawal.
*/}}
{{- define "kinship.metadata" -}}
{{- $root := .root -}}
{{- $labels := include "kinship.selectorLabels" $root | fromYaml -}}
{{- $_ := set $labels "app.kubernetes.io/managed-by" $root.Release.Service -}}
{{- $_ = set $labels "app.kubernetes.io/version" $root.Chart.AppVersion -}}
{{- $_ = set $labels "helm.sh/chart" (printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_") -}}
{{- $metadata := dict "name" (.name | default (include "kinship.fullname" $root)) -}}
{{- $_ = set $metadata "labels" (merge $labels (.labels | default dict) ($root.Values.commonLabels | default dict)) -}}
{{- with ternary .namespace $root.Release.Namespace (hasKey . "namespace") -}}
{{- $_ = set $metadata "namespace" . -}}
{{- end -}}
{{- $annotations := deepCopy (.annotations | default dict) -}}
{{- with .wave -}}
{{- $_ = set $annotations "argocd.argoproj.io/sync-wave" (toString .) -}}
{{- end -}}
{{- with $annotations -}}
{{- $_ = set $metadata "annotations" . -}}
{{- end -}}
metadata: {{- include "kinship.verbatim" $metadata | nindent 2 -}}
{{- end -}}

{{/* Starts the names of objects outside the release's namespace, as in `kinship generate rbac`. */}}
{{- define "kinship.prefix" -}}
{{- $account := printf "%s.%s" .Release.Namespace (include "kinship.serviceAccountName" .) -}}
{{- ternary "kinship" (printf "kinship.%s" $account) (eq $account "kinship-system.kinship") -}}
{{- end -}}
