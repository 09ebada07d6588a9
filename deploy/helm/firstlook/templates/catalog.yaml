{{- with .Values.catalog }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-catalog
  labels: {{- include "firstlook.labels" $ | nindent 4 }}
data:
  catalog.yaml: {{ toYaml . | quote }}
{{- end }}
