{{- with .Values.ingress }}
{{- if .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.Release.Name }}
  labels: {{- include "firstlook.labels" $ | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - { hosts: [{{ .host | quote }}], secretName: {{ .tlsSecret }} }
  {{- end }}
  rules:
    - host: {{ .host | quote }}
      http:
        paths:
          {{- range $path, $name := dict "/ingest" "ingest" "/v1" "ingest" "/ping" "ingest" "/mcp" "mcp-gateway" "/" "api" }}
          - path: {{ $path }}
            pathType: Prefix
            backend:
              service: { name: {{ $.Release.Name }}-{{ $name }}, port: { name: http } }
          {{- end }}
{{- end }}
{{- end }}
