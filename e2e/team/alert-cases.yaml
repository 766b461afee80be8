rule_files: [../../deploy/alerts.yaml]
tests:
  - name: a healthy fleet that is at its limit raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="warren"}', values: 1+0x40 }
      - { series: warren_stale, values: 0+0x40 }
      - { series: 'warren_watch_age_seconds{kind="nodes"}', values: 20+0x40 }
      - { series: warren_record_failing, values: 0+0x40 }
      - { series: 'warren_problem{about="rabbit1",code="offline",urgent="true"}', values: 1 1 1 stale }
      - { series: 'warren_limit_out{limit="2"}', values: 2+0x40 }
      - { series: 'warren_limit_allowed{limit="2"}', values: 2+0x40 }
      - { series: 'warren_outcomes_total{action="drain",outcome="done"}', values: 0+1x40 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 35m, exp_samples: [] }

  - name: each fault raises its alert, and one failure is enough
    interval: 1m
    input_series:
      - { series: 'up{job="warren"}', values: 0+0x40 }
      - { series: warren_stale, values: 0+0x40 }
      - { series: 'warren_watch_age_seconds{kind="nodes"}', values: 0+60x40 }
      - { series: warren_record_failing, values: 1+0x40 }
      - { series: 'warren_problem{about="rabbit1",code="offline",urgent="true"}', values: 1+0x40 }
      - { series: 'warren_problem{about="warren",code="stale",urgent="true"}', values: 1+0x40 }
      - { series: 'warren_problem{about="rabbit2",code="failed-drive",urgent="false"}', values: 1+0x40 }
      - { series: 'warren_limit_out{limit="2"}', values: 3+0x40 }
      - { series: 'warren_limit_allowed{limit="2"}', values: 2+0x40 }
      - { series: 'warren_outcomes_total{action="drain",outcome="failed"}', values: 0+0x30 1+0x10 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="WarrenDown"}', value: 1 }
          - { labels: '{alertname="WarrenStale"}', value: 1 }
          - { labels: '{alertname="WarrenRecordFailing"}', value: 1 }
          - { labels: '{alertname="RabbitProblemUrgent"}', value: 1 }
          - { labels: '{alertname="RabbitProblem"}', value: 1 }
          - { labels: '{alertname="RabbitLimitExceeded"}', value: 1 }
          - { labels: '{alertname="WarrenOperationFailed"}', value: 1 }
