{{- define "firstlook.labels" -}}
app.kubernetes.io/name: firstlook
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{/* Takes (list $ "service"). */}}
{{- define "firstlook.serviceLabels" -}}
{{ include "firstlook.labels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}
