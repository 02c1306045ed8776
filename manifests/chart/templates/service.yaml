apiVersion: v1
kind: Service
{{ include "kinship.metadata" (dict "root" . "name" (printf "%s-metrics" (include "kinship.fullname" . | replace "." "-"))) }}
spec:
  selector: {{- include "kinship.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
