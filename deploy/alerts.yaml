# Example Prometheus rules. They expect the scrape job to be called warren.
groups:
  - name: warren
    rules:
      - alert: WarrenDown
        expr: up{job="warren"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Warren cannot be scraped. It is down, or cannot check the scraper's token with the API server.

      - alert: WarrenStale
        expr: warren_stale == 1 or max without (kind) (warren_watch_age_seconds) > 120
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Warren has no live view of the cluster, so its other alerts cannot be trusted.

      - alert: WarrenRecordFailing
        expr: warren_record_failing == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Warren cannot write its audit record, and changes nothing until it can. Check its volume.

      - alert: RabbitsNeedAttention
        expr: warren_rabbits_needing_attention > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Rabbits with an urgent problem: {{ $value }}. The fleet page gives each remedy."

      - alert: RabbitPodsLinger
        expr: warren_lingering_pods > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Pods on rabbits that are Terminating past their grace period: {{ $value }}."

      - alert: RabbitJobsStuck
        expr: sum without (kind) (warren_stuck_jobs) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Stuck jobs: {{ $value }}. Each job's page names what holds it."

      - alert: RabbitsHoldUpJobs
        expr: warren_rabbits_holding_up_jobs > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Rabbits that hold up a stuck job: {{ $value }}. The fleet page names them."

      - alert: RabbitStorageLeftOver
        expr: warren_rabbits_with_leftover_storage > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Rabbits with storage that has outlived its owner: {{ $value }}. The fleet page names them."

      - alert: RabbitFileSystemDegraded
        expr: warren_degraded_file_systems > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Persistent file systems with a degraded RAID: {{ $value }}. Another failed drive may lose data."

      - alert: RabbitLimitExceeded
        expr: warren_limit_out > warren_limit_allowed
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "More rabbits are out than the limit of {{ $labels.limit }} allows."

      - alert: WarrenOperationNeedsAnswer
        expr: warren_operation_steps{state="needs-answer"} > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: An operation has stopped at a warning. Answer or cancel it on the operations page.

      - alert: WarrenOperationFailed
        expr: sum without (source, outcome) (increase(warren_outcomes_total{outcome=~"failed|partial"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "An operation failed: {{ $labels.action }}. The audit page has the cause."
