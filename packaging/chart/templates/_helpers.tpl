{{- define "detonator.name" -}}
{{- ternary .Release.Name (printf "%s-detonator" .Release.Name) (contains "detonator" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "detonator.labels" -}}
app.kubernetes.io/name: detonator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "detonator.secretName" -}}
{{ .Values.existingSecret | default (include "detonator.name" .) }}
{{- end -}}

{{- define "detonator.settings" -}}
format = 1
store = {{ required "store must name the bucket, as in s3://BUCKET/PREFIX" .Values.store }}
{{- with .Values.s3Endpoint }}
s3-endpoint = {{ . }}
{{- end }}
{{- range $name, $given := .Values.settings }}
{{- range $value := ternary $given (list $given) (kindIs "slice" $given) }}
{{ $name }} = {{ ternary (toJson $value) (toString $value) (kindIs "float64" $value) }}
{{- end }}
{{- end }}
{{- end -}}

{{/* A change to either restarts the pods, which read their settings only at the start. */}}
{{- define "detonator.checksum" -}}
checksum/settings: {{ print (include "detonator.settings" .) (toJson .Values.secrets) | sha256sum }}
{{- end -}}

{{/* Takes the root, and the front's or a pool's `own` values. */}}
{{- define "detonator.pod" -}}
automountServiceAccountToken: false
# A Service called detonator would otherwise give variables that look like settings.
enableServiceLinks: false
imagePullSecrets: {{ toJson .root.Values.image.pullSecrets }}
nodeSelector: {{ toJson (merge (dict "kubernetes.io/arch" "amd64") .own.nodeSelector) }}
tolerations: {{ toJson .own.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  supplementalGroups: {{ toJson .root.Values.deviceGroups }}
  seccompProfile: {type: Localhost, localhostProfile: {{ .root.Values.seccompProfile | quote }}}
  {{- with .root.Values.appArmorProfile }}
  appArmorProfile: {{ toJson . }}
  {{- end }}
volumes:
  - {name: state, emptyDir: {sizeLimit: {{ .own.scratch | quote }}}}
  - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
  - {name: settings, configMap: {name: {{ include "detonator.name" .root }}}}
{{- end -}}

{{/* It ends in `volumeMounts`, so that the caller can add one. `more` are further keys of the secret. */}}
{{- define "detonator.container" -}}
{{- $values := .root.Values -}}
image: {{ printf "%s:%s" (required "image.repository must say where the container image is" $values.image.repository) ($values.image.tag | default .root.Chart.AppVersion | toString) | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
env:
  {{- range $key := concat (list "queue" "aws-access-key-id" "aws-secret-access-key") .more }}
  - name: {{ ternary "" "DETONATOR_" (hasPrefix "aws-" $key) }}{{ upper $key | replace "-" "_" }}
    valueFrom:
      secretKeyRef: {name: {{ include "detonator.secretName" $.root }}, key: {{ $key }}, optional: {{ hasSuffix "-secret" $key }}}
  {{- end }}
  {{- range $name, $value := merge (dict "AWS_REGION" $values.region) .variables }}
  {{- if $value }}
  - {name: {{ $name }}, value: {{ $value | quote }}}
  {{- end }}
  {{- end }}
volumeMounts:
  - {name: state, mountPath: /var/lib/detonator}
  - {name: tmp, mountPath: /tmp}
  - {name: settings, mountPath: /etc/detonator, readOnly: true}
{{- end -}}
