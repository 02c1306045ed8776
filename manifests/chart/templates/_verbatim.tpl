{{/*
A map that may hold a user's text, as YAML if that reads back unchanged, and otherwise as JSON. Helm deletes the words
"<no value>" from whatever it renders, and toYaml loses a last line feed and some control characters.
*/}}
{{- define "kinship.verbatim" -}}
{{- $json := mustToJson . -}}
{{- $yaml := toYaml . -}}
{{- if $yaml | replace "<no value>" "" | indent 2 | fromYaml | mustToJson | eq $json -}}
  {{- $yaml -}}
{{- else -}}
  {{- $json | replace "\u007f" `\u007f` | replace "\u0085" `\u0085` -}}
{{- end -}}
{{- end -}}
