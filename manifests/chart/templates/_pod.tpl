{{/* What the controller's Pods and those of the doctor CronJob have in common. */}}

{{/* Takes `root` and `selector`. */}}
{{- define "kinship.podMetadata" -}}
{{- $values := .root.Values -}}
labels: {{- merge dict .selector ($values.podLabels | default dict) ($values.commonLabels | default dict) | toYaml | nindent 2 }}
{{- with $values.podAnnotations }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "kinship.podSettings" -}}
{{- /* A Service named kinship would otherwise set KINSHIP_* variables, which are read as flags. */ -}}
enableServiceLinks: false
{{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- with .Values.podSecurityContext }}
securityContext: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "kinship.containerSettings" -}}
{{- $image := printf "%s:%v" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) -}}
image: {{ list $image .Values.image.digest | compact | join "@" | quote }}
{{- with .Values.image.pullPolicy }}
imagePullPolicy: {{ . }}
{{- end }}
{{- with .Values.securityContext }}
securityContext: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* The flag for `instanceLabels`, or nothing if they are the program's default. */}}
{{- define "kinship.instanceLabelsFlag" -}}
{{- $labels := .Values.instanceLabels | default list | compact | join "," -}}
{{- if ne $labels ((.Files.Get "files/base.yaml" | fromYaml).instanceLabels | join ",") -}}
--instance-labels={{ $labels }}
{{- end -}}
{{- end -}}
