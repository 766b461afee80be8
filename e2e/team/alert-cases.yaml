rule_files: [../../deploy/alerts.yaml]
tests:
  - name: a healthy fleet that is at its limit raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="warren"}', values: 1+0x40 }
      - { series: warren_stale, values: 0+0x40 }
      - { series: 'warren_watch_age_seconds{kind="nodes"}', values: 20+0x40 }
      - { series: warren_record_failing, values: 0+0x40 }
      - { series: warren_rabbits_needing_attention, values: 0+0x40 }
      - { series: warren_lingering_pods, values: 0+0x40 }
      - { series: 'warren_stuck_jobs{kind="error"}', values: 0+0x40 }
      - { series: warren_rabbits_holding_up_jobs, values: 0+0x40 }
      - { series: warren_rabbits_with_leftover_storage, values: 0+0x40 }
      - { series: warren_degraded_file_systems, values: 0+0x40 }
      - { series: 'warren_limit_out{limit="2"}', values: 2+0x40 }
      - { series: 'warren_limit_allowed{limit="2"}', values: 2+0x40 }
      - { series: 'warren_operation_steps{state="waiting"}', values: 3+0x40 }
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
      - { series: warren_rabbits_needing_attention, values: 1+0x40 }
      - { series: warren_lingering_pods, values: 1+0x40 }
      - { series: 'warren_stuck_jobs{kind="error"}', values: 1+0x40 }
      - { series: warren_rabbits_holding_up_jobs, values: 1+0x40 }
      - { series: warren_rabbits_with_leftover_storage, values: 1+0x40 }
      - { series: warren_degraded_file_systems, values: 1+0x40 }
      - { series: 'warren_limit_out{limit="2"}', values: 3+0x40 }
      - { series: 'warren_limit_allowed{limit="2"}', values: 2+0x40 }
      - { series: 'warren_operation_steps{state="needs-answer"}', values: 1+0x40 }
      - { series: 'warren_outcomes_total{action="drain",outcome="failed"}', values: 0+0x30 1+0x10 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="WarrenDown"}', value: 1 }
          - { labels: '{alertname="WarrenStale"}', value: 1 }
          - { labels: '{alertname="WarrenRecordFailing"}', value: 1 }
          - { labels: '{alertname="RabbitsNeedAttention"}', value: 1 }
          - { labels: '{alertname="RabbitPodsLinger"}', value: 1 }
          - { labels: '{alertname="RabbitJobsStuck"}', value: 1 }
          - { labels: '{alertname="RabbitsHoldUpJobs"}', value: 1 }
          - { labels: '{alertname="RabbitStorageLeftOver"}', value: 1 }
          - { labels: '{alertname="RabbitFileSystemDegraded"}', value: 1 }
          - { labels: '{alertname="RabbitLimitExceeded"}', value: 1 }
          - { labels: '{alertname="WarrenOperationNeedsAnswer"}', value: 1 }
          - { labels: '{alertname="WarrenOperationFailed"}', value: 1 }
