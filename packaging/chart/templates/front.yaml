{{- $name := include "detonator.name" . }}
{{- $labels := printf "%s\napp.kubernetes.io/component: front" (include "detonator.labels" .) }}
{{- $tls := .Values.front.tlsSecret }}
{{- $scheme := ternary "HTTPS" "HTTP" (ne $tls "") }}
{{- $variables := ternary (dict "DETONATOR_TLS_CERTIFICATE" "/tls/tls.crt" "DETONATOR_TLS_KEY" "/tls/tls.key") dict (ne $tls "") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-front
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ .Values.front.replicas }}
  strategy: {rollingUpdate: {maxUnavailable: 0}}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations: {{- include "detonator.checksum" . | nindent 8 }}
    spec:
      terminationGracePeriodSeconds: 120
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
      {{- include "detonator.pod" (dict "root" . "own" .Values.front) | nindent 6 }}
        {{- if $tls }}
        - {name: tls, secret: {secretName: {{ $tls | quote }}}}
        {{- end }}
      containers:
        - name: front
          args: [serve, --workers, "0"]
          ports: [{name: api, containerPort: 8090}]
          resources: {{ toJson .Values.front.resources }}
          # It stays up while the database is away, and takes no requests meanwhile.
          startupProbe: {httpGet: {path: /api/v1/alive, port: api, scheme: {{ $scheme }}}, periodSeconds: 2, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /api/v1/alive, port: api, scheme: {{ $scheme }}}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /api/v1/health, port: api, scheme: {{ $scheme }}}, timeoutSeconds: 5, periodSeconds: 5}
          # It refuses submissions from the signal on, so that waits until the Service has stopped sending any.
          lifecycle: {preStop: {exec: {command: [sleep, "10"]}}}
          {{- include "detonator.container" (dict "root" . "more" (list "first-token" "webhook-secret" "oidc-client-secret") "variables" $variables) | nindent 10 }}
            {{- if $tls }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  type: {{ .Values.front.serviceType }}
  selector: {{- $labels | nindent 4 }}
  ports: [{name: api, port: 8090, targetPort: api}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}-front
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $labels | nindent 6 }}
