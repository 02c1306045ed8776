{{- with .Values.doctor }}
{{- if .enabled }}
{{- $name := printf "%s-doctor" (include "kinship.fullname" $) }}
{{- /* The controller's Service, budget and Deployment must not select these Pods, so they have another name. */}}
{{- $selector := set (include "kinship.selectorLabels" $ | fromYaml) "app.kubernetes.io/name" "kinship-doctor" }}
{{- /* It has an account of its own, because the controller's must not be able to list everything. */}}
---
apiVersion: v1
kind: ServiceAccount
{{ include "kinship.metadata" (dict "root" $ "name" $name "wave" -1) }}
{{- if $.Values.rbac.create }}
{{- $rules := ($.Files.Get "files/base.yaml" | fromYaml).doctorRules }}
{{- include "kinship.grant" (dict "root" $ "name" (printf "%s:doctor" (include "kinship.prefix" $)) "namespace" "" "rules" $rules "account" $name) }}
{{- end }}
{{- with .baseline }}
---
apiVersion: v1
kind: ConfigMap
{{ include "kinship.metadata" (dict "root" $ "name" $name) }}
data:
  baseline.yaml: {{ mustToPrettyJson . | quote }}
{{- end }}
{{- /* After a failed run, Argo CD calls the CronJob Degraded, which would end each sync before any later wave. */}}
---
apiVersion: batch/v1
kind: CronJob
{{ include "kinship.metadata" (dict "root" $ "name" $name "wave" 1) }}
spec:
  schedule: {{ .schedule | quote }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      {{- /* Findings fail the Job, and a second try would find the same. */}}
      backoffLimit: 0
      {{- /* This is less than the time that KinshipDoctorFailing waits, so a run that is only slow raises no alert. */}}
      activeDeadlineSeconds: 600
      template:
        metadata:
          {{- include "kinship.podMetadata" (dict "root" $ "selector" $selector) | nindent 10 }}
        spec:
          restartPolicy: Never
          serviceAccountName: {{ $name | quote }}
          {{- include "kinship.podSettings" $ | nindent 10 }}
          containers:
            - name: doctor
              {{- include "kinship.containerSettings" $ | nindent 14 }}
              args:
                - doctor
                {{- range .failOn }}
                - --fail-on={{ . }}
                {{- end }}
                {{- with include "kinship.instanceLabelsFlag" $ }}
                - {{ quote . }}
                {{- end }}
                {{- if .strict }}
                - --strict
                {{- end }}
                {{- if .baseline }}
                - --baseline=/etc/kinship/baseline.yaml
                {{- end }}
                {{- range .extraArgs }}
                - {{ quote . }}
                {{- end }}
              terminationMessagePolicy: FallbackToLogsOnError
              {{- with .resources }}
              resources: {{- toYaml . | nindent 16 }}
              {{- end }}
          {{- if .baseline }}
              volumeMounts:
                - { name: baseline, mountPath: /etc/kinship, readOnly: true }
          volumes:
            - name: baseline
              configMap:
                name: {{ $name | quote }}
          {{- end }}
{{- if $.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "kinship.metadata" (dict "root" $ "name" $name) }}
spec:
  podSelector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress: {{- toYaml $.Values.networkPolicy.egress | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}
