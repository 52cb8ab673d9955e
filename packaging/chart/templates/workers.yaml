{{- range $pool, $given := .Values.pools }}
{{- $own := mergeOverwrite (deepCopy $.Values.workerDefaults) $given }}
{{- $name := printf "%s-%s" (include "detonator.name" $) $pool }}
{{- $labels := printf "%s\napp.kubernetes.io/component: worker\ndetonator/pool: %q" (include "detonator.labels" $) $pool }}
{{- $container := include "detonator.container" (dict "root" $ "more" list "variables" dict) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not $.Values.autoscaling }}
  replicas: {{ $own.minReplicas }}
  {{- end }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations: {{- include "detonator.checksum" $ | nindent 8 }}
    spec:
      # On SIGTERM a worker takes no more tasks, and finishes those that it has.
      terminationGracePeriodSeconds: {{ int $own.drainSeconds }}
      {{- include "detonator.pod" (dict "root" $ "own" $own) | nindent 6 }}
      initContainers:
        - name: images
          args: {{ concat (list "image" "fetch") (required (printf "pools.%s.images must name its images" $pool) $own.images) | toJson }}
          resources: {{ toJson $own.resources }}
          {{- $container | nindent 10 }}
      containers:
        - name: worker
          args: [worker, --workers, {{ $own.slots | quote }}]
          resources: {{ toJson (merge (dict "limits" (deepCopy $.Values.devices)) (deepCopy $own.resources)) }}
          startupProbe: {exec: {command: [test, -e, worker.alive]}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          livenessProbe: {exec: {command: [sh, -c, "find worker.alive -mmin -10 | grep -q ."]}, periodSeconds: 60, timeoutSeconds: 20}
          readinessProbe: {exec: {command: [sh, -c, "find worker.ready -mmin -2 | grep -q ."]}, periodSeconds: 15, timeoutSeconds: 10}
          {{- $container | nindent 10 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $labels | nindent 6 }}
{{- if $.Values.autoscaling }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ $own.minReplicas }}
  maxReplicas: {{ $own.maxReplicas }}
  metrics:
    - type: External
      external:
        metric:
          name: detonator_image_queue_depth
          selector: {matchLabels: {image: {{ $own.scalesBy | default $pool | quote }}}}
        target: {type: AverageValue, averageValue: {{ mul $own.slots $own.tasksPerSlot | quote }}}
  # A new pod must fetch its images and boot them, so one is not given up lightly.
  behavior: {scaleDown: {stabilizationWindowSeconds: 600}}
{{- end }}
{{- end }}
