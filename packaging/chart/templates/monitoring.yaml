{{- if .Values.monitoring.dashboard }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "detonator.name" . }}-dashboard
  labels:
    {{- include "detonator.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  detonator.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- with .Values.monitoring.tokenSecret }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "detonator.name" $ }}
  labels: {{- include "detonator.labels" $ | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "detonator.labels" $ | nindent 6 }}
  endpoints:
    - port: api
      authorization: {credentials: {name: {{ . | quote }}, key: token}}
      {{- with $.Values.front.tlsSecret }}
      scheme: https
      tlsConfig:
        serverName: {{ include "detonator.name" $ }}.{{ $.Release.Namespace }}.svc
        ca: {secret: {name: {{ . | quote }}, key: ca.crt}}
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "detonator.name" $ }}
  labels: {{- include "detonator.labels" $ | nindent 4 }}
spec: {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
