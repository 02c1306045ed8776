{{- /* Without a category's kinds a policy gets no right to patch and no admission policy, and Argo CD prunes its children. */}}
{{- range include "kinship.policies" . | fromJson }}
  {{- if and .wanted .categories (eq .mode "Enforce") (not $.Values.categoryGroups) (not (include "kinship.seesCluster" $)) }}
    {{- fail (printf "the policy %s needs the value `categoryGroups`: the API groups of your %s kinds, which Argo CD and `helm template` cannot look up. `kinship doctor -o values` prints them. If there are no such kinds yet, set `categoryGroups: none`" .name (join " and " .categories)) }}
  {{- end }}
{{- end }}
