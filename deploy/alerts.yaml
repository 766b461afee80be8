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

      # A problem that someone has acknowledged has no sample. The two rules above cover Warren's sight and record.
      - alert: RabbitProblemUrgent
        expr: warren_problem{urgent="true", code!~"stale|record-failing"}
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.about }}: {{ $labels.code }}. The fleet page gives the remedy."

      - alert: RabbitProblem
        expr: warren_problem{urgent="false"}
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.about }}: {{ $labels.code }}. Mend it, or acknowledge it on the fleet page."

      - alert: RabbitLimitExceeded
        expr: warren_limit_out > warren_limit_allowed
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "More rabbits are out than the limit of {{ $labels.limit }} allows."

      - alert: WarrenOperationFailed
        expr: sum without (source, outcome) (increase(warren_outcomes_total{outcome=~"failed|partial"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "An operation failed: {{ $labels.action }}. The audit page has the cause."
