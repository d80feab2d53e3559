# Prometheus alert rules for `steward status --prometheus`. List this file under rule_files.
groups:
  - name: steward
    rules:
      - alert: StewardControllerDown
        expr: steward_controller_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: slurmctld does not answer.

      - alert: StewardPolicyNotInForce
        expr: steward_policy_in_force == 0 and steward_controller_up == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The controller does not run the policy in steward.yaml. Run steward check.

      - alert: StewardPolicyNotSaved
        expr: steward_policy_saved == 0 or steward_policy_history_saved == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The controller cannot save its last good policy, or its history, in StateSaveLocation.

      - alert: StewardDirectoryFailing
        expr: steward_directory_state{state="ok"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The user directory is slow or failing, so new users are told to try again.

      # A guarantee that lacks something harms nobody until its holder waits.
      - alert: StewardGuaranteeNotKept
        expr: >-
          steward_guarantee_lacking > 0 and ignoring (resource) steward_guarantee_waiting_jobs > 0
          unless ignoring (resource) steward_guarantee_audit == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            Guarantee {{ $labels.guarantee }} lacks {{ $value }} {{ $labels.resource }}, and its
            holder waits.

      - alert: StewardAmountNotFollowed
        expr: steward_policy_refused_amounts > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A GrpTRES that a guarantee adopts cannot be kept or read. Run steward check.

      - alert: StewardDealEndsSoon
        expr: steward_deal_remaining_seconds < 30 * 86400
        labels: {severity: info}
        annotations:
          summary: A deal of {{ $labels.kind }} {{ $labels.name }} ends within 30 days. Run steward check.

      - alert: StewardRefusesMostJobs
        expr: >-
          sum without (rule) (increase(steward_jobs_refused_total[30m]))
          > clamp_min(increase(steward_jobs_accepted_total[30m]), 20)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The policy refuses more jobs than it accepts. Look at steward_jobs_refused_total.

      - alert: StewardMetricsIncomplete
        expr: steward_metrics_complete == 0 and steward_controller_up == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Owners and guarantees cannot be read. Look at the log of steward-metrics.service.

      # node_exporter goes on serving a file that nobody updates.
      - alert: StewardMetricsStale
        expr: time() - steward_metrics_timestamp_seconds > 600 or absent(steward_metrics_timestamp_seconds)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Steward's metrics are old or missing. Look at steward-metrics.timer.
