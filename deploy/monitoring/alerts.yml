# Expects every replica under job="firstlook", with a `service` label.
# Send these to a receiver other than Firstlook: it cannot report its own outage.
groups:
  - name: firstlook
    rules:
      - alert: FirstlookServiceDown
        expr: max by (service) (up{job="firstlook"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: 'No replica of {{ $labels.service }} answers.' }
      - alert: FirstlookRefusingSignals
        expr: sum by (reason) (rate(firstlook_ingest_refused_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: 'Ingest keeps refusing requests ({{ $labels.reason }}).' }
      - alert: FirstlookTriggersBehind
        expr: max(firstlook_trigger_lag_seconds) > 30
        for: 5m
        labels: { severity: critical }
        annotations: { summary: 'Triggers are {{ $value | humanizeDuration }} behind ingest.' }
      - alert: FirstlookQueueBacklog
        expr: max by (queue) (firstlook_queue_depth) > 100
        for: 15m
        labels: { severity: warning }
        annotations: { summary: '{{ $value }} jobs wait in the {{ $labels.queue }} queue. Add agents replicas.' }
      - alert: FirstlookRunsFailing
        expr: sum by (agent) (increase(tares_agent_runs_total{status="failed"}[30m])) >= 3
        labels: { severity: warning }
        annotations: { summary: 'Runs of {{ $labels.agent }} keep failing. Check its model provider.' }
      - alert: FirstlookDeliveriesFailing
        expr: sum by (kind) (increase(firstlook_deliveries_total{outcome="failed"}[30m])) > 0
        labels: { severity: critical }
        annotations: { summary: 'A {{ $labels.kind }} delivery was given up. See the delivery log.' }
      - alert: FirstlookKafkaBehind
        expr: sum by (source) (firstlook_kafka_lag) > 100000
        for: 10m
        labels: { severity: warning }
        annotations: { summary: 'Source {{ $labels.source }} is {{ $value }} records behind.' }
      - alert: FirstlookStorageFilling
        expr: max(tares_storage_pct) > 85
        for: 10m
        labels: { severity: warning }
        annotations: { summary: 'Storage is {{ $value }}% full. Ingest pauses at 95%.' }
