# For `promtool test rules`. Each alert fires in its own trouble, and none on a healthy cluster.
rule_files: [../../etc/monitoring/steward-alerts.yaml]
evaluation_interval: 1m
tests:
  - name: healthy, with a short outage and a lack for which nobody waits
    interval: 1m
    input_series:
      - {series: steward_controller_up, values: 1x56 0 0 1 1}
      - {series: steward_policy_in_force, values: 1x56 0 0 1 1}
      - {series: steward_policy_saved, values: 1x60}
      - {series: steward_metrics_complete, values: 1x56 0 0 1 1}
      - {series: steward_metrics_timestamp_seconds, values: 0+60x60}
      - {series: 'steward_directory_state{state="ok"}', values: 1x60}
      - {series: 'steward_directory_state{state="failing"}', values: 0x60}
      - {series: 'steward_guarantee_lacking{guarantee="a",resource="nodes"}', values: 2x60}
      - {series: 'steward_guarantee_waiting_jobs{guarantee="a"}', values: 0x60}
      - {series: 'steward_guarantee_lacking{guarantee="b",resource="cpus"}', values: 0x60}
      - {series: 'steward_guarantee_waiting_jobs{guarantee="b"}', values: 9x60}
      - {series: 'steward_guarantee_lacking{guarantee="pilot",resource="cpus"}', values: 8x60}
      - {series: 'steward_guarantee_waiting_jobs{guarantee="pilot"}', values: 9x60}
      - {series: 'steward_guarantee_audit{guarantee="pilot"}', values: 1x60}
      - {series: 'steward_deal_remaining_seconds{kind="owner",name="a"}', values: 9000000-60x60}
      - {series: steward_policy_refused_amounts, values: 0x60}
      - {series: steward_jobs_accepted_total, values: 0+10x60}
      - {series: 'steward_jobs_refused_total{rule="a"}', values: 0+5x60}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: []}

  - name: the controller is down, which is one alert and not three
    interval: 1m
    input_series:
      - {series: steward_controller_up, values: 0x60}
      - {series: steward_policy_in_force, values: 0x60}
      - {series: steward_metrics_complete, values: 0x60}
      - {series: steward_metrics_timestamp_seconds, values: 0+60x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples: [{labels: '{alertname="StewardControllerDown"}', value: 1}]

  - name: everything else is wrong
    interval: 1m
    input_series:
      - {series: steward_controller_up, values: 1x60}
      - {series: steward_policy_in_force, values: 0x60}
      - {series: steward_policy_saved, values: 0x60}
      - {series: steward_metrics_complete, values: 0x60}
      - {series: steward_metrics_timestamp_seconds, values: 0x60}
      - {series: 'steward_directory_state{state="ok"}', values: 0x60}
      - {series: 'steward_guarantee_lacking{guarantee="a",resource="nodes"}', values: 2x60}
      - {series: 'steward_guarantee_waiting_jobs{guarantee="a"}', values: 1x60}
      - {series: 'steward_guarantee_audit{guarantee="a"}', values: 0x60}
      - {series: 'steward_deal_remaining_seconds{kind="owner",name="a"}', values: 900000-60x60}
      - {series: steward_policy_refused_amounts, values: 1x60}
      - {series: steward_jobs_accepted_total, values: 0+3x60}
      - {series: 'steward_jobs_refused_total{rule="a"}', values: 0+2x60}
      - {series: 'steward_jobs_refused_total{rule="b"}', values: 0+2x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="StewardPolicyNotInForce"}', value: 1}
          - {labels: '{alertname="StewardPolicyNotSaved"}', value: 1}
          - {labels: '{alertname="StewardDirectoryFailing"}', value: 1}
          - {labels: '{alertname="StewardGuaranteeNotKept"}', value: 1}
          - {labels: '{alertname="StewardAmountNotFollowed"}', value: 1}
          - {labels: '{alertname="StewardDealEndsSoon"}', value: 1}
          - {labels: '{alertname="StewardRefusesMostJobs"}', value: 1}
          - {labels: '{alertname="StewardMetricsIncomplete"}', value: 1}
          - {labels: '{alertname="StewardMetricsStale"}', value: 1}
    alert_rule_test:
      - alertname: StewardGuaranteeNotKept
        eval_time: 60m
        exp_alerts:
          - exp_labels: {guarantee: a, resource: nodes, severity: warning}
            exp_annotations: {summary: 'Guarantee a lacks 2 nodes, and its holder waits.'}

  - name: the timer was never enabled
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="StewardMetricsStale"}', value: 1}]
