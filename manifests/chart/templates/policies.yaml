{{- /*
Deleting a policy withdraws its links, and needs the controller. So an uninstall must keep the policies, while an upgrade
must delete one that was dropped from the list.

Helm reads `resource-policy` from the release's documents when it uninstalls, and from the live object when it upgrades.
On a List it therefore holds for the first only. Argo CD, which unwraps the List, has Delete=false for the same end.
*/}}
{{- range include "kinship.policies" . | fromJson }}
{{- if .wanted }}
{{- $labels := merge dict (.labels | default dict) (dict "kinship.dev/operator" .operator) }}
{{- if .custom }}
  {{- $_ := set $labels "kinship.dev/custom" "true" }}
{{- end }}
{{- $annotations := .annotations | default dict }}
{{- /* A Delete option of the policy's own would contradict the chart's, so it is replaced. */}}
{{- $own := regexReplaceAll "(^|,)Delete=[^,]*" (get $annotations "argocd.argoproj.io/sync-options" | nospace) "" }}
{{- $_ := set $annotations "argocd.argoproj.io/sync-options" (printf "%s,Delete=false" $own | trimAll ",") }}
---
apiVersion: v1
kind: List
metadata:
  name: {{ .name | quote }}
  annotations:
    helm.sh/resource-policy: keep
items:
  - apiVersion: kinship.dev/v1alpha1
    kind: LinkagePolicy
    {{- include "kinship.metadata" (dict "root" $ "name" .name "namespace" "" "labels" $labels "annotations" $annotations) | nindent 4 }}
    spec: {{- set .spec "mode" .mode | include "kinship.verbatim" | nindent 6 }}
{{- end }}
{{- end }}
