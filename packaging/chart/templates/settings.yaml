apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "detonator.name" . }}
  labels: {{- include "detonator.labels" . | nindent 4 }}
data:
  detonator.conf: {{ include "detonator.settings" . | printf "%s\n" | quote }}
{{- if not .Values.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "detonator.name" . }}
  labels: {{- include "detonator.labels" . | nindent 4 }}
data:
  {{- range $key, $value := .Values.secrets }}
  {{- if or $value (not (hasSuffix "-secret" $key)) }}
  {{ $key }}: {{ required (printf "secrets.%s or existingSecret must be set" $key) $value | toString | b64enc }}
  {{- end }}
  {{- end }}
{{- end }}
