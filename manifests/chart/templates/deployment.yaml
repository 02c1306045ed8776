{{- $defaults := .Files.Get "files/base.yaml" | fromYaml }}
{{- $choices := include "kinship.choices" . }}
{{- range $shard := include "kinship.shards" . | fromYamlArray }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "kinship.metadata" (dict "root" $ "name" .fullname "labels" .labels "annotations" (dict "kinship.dev/chart" $choices)) }}
spec:
  replicas: {{ .replicaCount | int }}
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
  template:
    metadata:
      {{- include "kinship.podMetadata" (dict "root" $ "selector" .selector) | nindent 6 }}
    spec:
      serviceAccountName: {{ include "kinship.serviceAccountName" $ | quote }}
      {{- include "kinship.podSettings" $ | nindent 6 }}
      {{- with $.Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        {{- $selector := .labelSelector | default (dict "matchLabels" $shard.selector) }}
        {{- set (deepCopy .) "labelSelector" $selector | list | toYaml | nindent 8 }}
        {{- end }}
      {{- end }}
      containers:
        - name: kinship
          {{- include "kinship.containerSettings" $ | nindent 10 }}
          args:
            - run
            {{- /* Also for one replica, since a rolling update runs two. */}}
            - --leader-elect
            {{- if ne $.Release.Namespace "kinship-system" }}
            - --leader-elect-namespace={{ $.Release.Namespace }}
            {{- end }}
            {{- if or (ne .fullname "kinship") .namespaces }}
            - --leader-elect-name={{ .fullname }}
            {{- end }}
            {{- if eq .fullname (include "kinship.guardShard" $) }}
            - --guard
            {{- end }}
            {{- with .namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- with .policySelector }}
            - {{ printf "--policy-selector=%s" . | quote }}
            {{- end }}
            {{- with include "kinship.instanceLabelsFlag" $ }}
            - {{ quote . }}
            {{- end }}
            {{- if and (fromJson $choices).auto (not (fromJson $choices).subchart) (include "kinship.seesCluster" $) }}
            - --helm-release={{ $.Release.Namespace }}/{{ $.Release.Name }}
            {{- end }}
            {{- range $.Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with concat ($defaults.container.env | default list) ($.Values.extraEnv | default list) }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- omit $defaults.container "env" | toYaml | nindent 10 }}
          {{- with .resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
{{- if $.Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "kinship.metadata" (dict "root" $ "name" .fullname "labels" .labels) }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
{{- end }}
{{- end }}
