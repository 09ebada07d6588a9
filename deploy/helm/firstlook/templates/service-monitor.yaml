{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "firstlook.labels" . | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "firstlook.labels" . | nindent 6 }}
  endpoints:
    - port: http
      authorization:
        credentials: { name: {{ .Values.existingSecret }}, key: FIRSTLOOK_METRICS_TOKEN }
{{- end }}
