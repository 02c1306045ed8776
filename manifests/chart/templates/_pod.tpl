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

{{/* The flag for `instanceLabels`, or nothing if the program is to read them from argocd-cm. */}}
{{- define "kinship.instanceLabelsFlag" -}}
{{- if kindIs "slice" .Values.instanceLabels -}}
--instance-labels={{ .Values.instanceLabels | compact | join "," }}
{{- end -}}
{{- end -}}
