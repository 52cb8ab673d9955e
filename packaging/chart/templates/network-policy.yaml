{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "detonator.name" $ }}-workers
  labels: {{- include "detonator.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "detonator.labels" $ | nindent 6 }}
      app.kubernetes.io/component: worker
  policyTypes: [Ingress, Egress]
  egress:
    {{- range $name, $rule := pick . "database" "bucket" }}
    {{- if not $rule.to }}
    {{- fail (printf "networkPolicy.%s.to must say where it is, since a rule with no place allows every one" $name) }}
    {{- end }}
    - {{ toJson $rule }}
    {{- end }}
    {{- with .dns }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
