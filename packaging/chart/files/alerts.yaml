# Every front end gives the figures of the whole queue, so they are never added up.
groups:
  - name: detonator
    rules:
      - alert: DetonatorDown
        expr: >-
          absent(up{job="detonator"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No front end gives its metrics. They also fail while the database is away."
      - alert: DetonatorNoWorkers
        expr: >-
          max(detonator_workers) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "No worker is up, so no task runs."
      - alert: DetonatorNotAccepting
        expr: >-
          detonator_accepting == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses submissions. /api/v1/health says why."
      - alert: DetonatorTaskWaitsLong
        expr: >-
          max(detonator_longest_wait_seconds) > 1800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A task has waited for over half an hour. Its waiting_for says for what."
      - alert: DetonatorWorkerSilent
        expr: >-
          max by (worker) (detonator_worker_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The worker {{ $labels.worker }} went silent without draining. Its tasks run again elsewhere."
      - alert: DetonatorTasksFail
        expr: >-
          max(increase(detonator_tasks_ended_total{status="failed"}[1h])) > 0.02 * max(sum without
          (status) (increase(detonator_tasks_ended_total[1h])))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 2% of tasks fail. Their history says why; a sample may be attacking a jailed program."
      - alert: DetonatorDiskFills
        expr: >-
          predict_linear(detonator_disk_free_bytes[6h], 24 * 3600) < 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The disk of {{ $labels.instance }} will be full within a day."
      - alert: DetonatorWebhooksOwed
        expr: >-
          min(min_over_time(detonator_webhooks_owed[30m])) > 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A webhook is not taking its notices. They are given up after three days."
