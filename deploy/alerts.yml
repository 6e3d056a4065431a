# Example Prometheus rules, for a scrape job named heed.
groups:
  - name: heed
    rules:
      - alert: HeedDown
        expr: absent(up{job="heed"} == 1)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No replica of Heed answers
          description: Halts are not being applied. Heed catches up with the threads when it starts again.

      - alert: HeedHaltsSlow
        # Halts are rare, so the window is long.
        expr: histogram_quantile(0.95, sum by (le) (rate(heed_halt_delay_seconds_bucket[30m]))) > 5
        labels: {severity: warning}
        annotations:
          summary: Halts take {{ $value | humanizeDuration }} to show
          description: Look at the queue and the rate limit. Without a webhook, set the threshold above the polling interval.

      - alert: HeedQueueStuck
        expr: max(heed_queue_oldest_age_seconds) > 300
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A job has waited {{ $value | humanizeDuration }}
          description: Rulings or writes are late. Check the database and the log.

      - alert: HeedJobsFailing
        expr: max(heed_queue_failing_jobs) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} jobs keep failing"
          description: The log gives each cause. Run heed doctor if GitHub refuses them.

      - alert: HeedCatchUpLate
        expr: max(heed_catchup_lag_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Polling is {{ $value | humanizeDuration }} late
          description: A halt whose webhook was lost is not seen until polling catches up.

      - alert: HeedCatchUpPartial
        expr: max(heed_catchup_behind_repos) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Polling has left {{ $value }} repositories behind
          description: The log says why. A spent rate limit and a first installation are the usual causes.

      - alert: HeedRateLimitLow
        expr: min without (instance, pod) (heed_github_rate_remaining) < 500
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} calls to GitHub are left this hour"
          description: Once they are spent, this installation's work waits for the reset.

      - alert: HeedGitHubErrors
        # Status 0 is a call with no answer. A 404 is an ordinary answer.
        expr: sum(rate(heed_github_calls_total{status=~"0|401|403|429|5.."}[10m])) / sum(rate(heed_github_calls_total[10m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls to GitHub fail"
          description: Heed retries them. If GitHub is well, run heed doctor.

      - alert: HeedWebhooksRefused
        expr: sum(rate(heed_webhook_deliveries_total{code=~"[45].."}[10m])) / sum(rate(heed_webhook_deliveries_total[10m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of webhook deliveries are refused"
          description: A 4xx usually means a wrong webhook secret, and a 5xx that the database cannot be written.
