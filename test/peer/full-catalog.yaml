# Every connector and key that Tares and Firstlook share. Pollers are paused, and every address is on loopback.
sources:
  - name: app
    connector: webhook
    config:
      key: fallback
      key_field: who
      event_type: log
      event_type_field: type
      text_template: '{message}'
      event_time_field: at
      labels:
        - { name: service, field: service, primary: true }
        - { name: level, field: level, map: { ERR: error, 'no': 'off' } }
        - { name: route, field: path, pattern: '/\d+(/\w+)', replace: '/:id\1' }
        - { name: region, const: eu }
        - { name: ms, field: ms, type: number }
  - name: signed
    connector: webhook
    config: { signature_scheme: hmac_sha256, signing_secret: not-a-real-secret, signature_header: X-Sig }
  - { name: alerts, connector: alertmanager, config: { key_label: service }, projects: [Payments, Default] }
  - name: metrics
    connector: prometheus
    paused: true
    poll: 1.5m
    config:
      url: http://127.0.0.1:9
      bearer_token: not-a-real-secret
      default_key: cluster
      queries:
        - { promql: 'up{job="api"}', event_type: up, field: up, text: '{key} up={val}', key_label: instance }
        - { promql: '{job="node"}', by_name: true, exclude: 'go_gc, go_info' }
      labels: [{ name: host, field: metric.instance, primary: true }, { name: value, field: value, type: number }]
  - name: rules
    connector: prometheus_alerts
    paused: true
    config:
      {
        url: 'http://127.0.0.1:9',
        username: me,
        password: not-a-real-secret,
        severities: 'page,warn',
        include_pending: true,
        default_key: all,
      }
  - name: traces.prod
    connector: otlp
    config: { labels: [{ name: service, field: resourceAttributes.service.name, primary: true }] }
  - name: logs
    connector: loki
    paused: true
    config:
      { url: 'http://127.0.0.1:9', query: '{job="api"}', tenant_id: one, match: ERROR|WARN, drop: healthz, key: api }
  - name: container
    connector: docker_logs
    paused: true
    config:
      {
        container: api,
        compose_file: compose.yaml,
        match: error,
        drop: ping,
        key: api,
        label_pattern: 'user=(?P<user>\w+)',
      }
  - name: commits
    connector: github
    paused: true
    poll: 5m
    config:
      {
        repo: acme/shop,
        branch: main,
        token: not-a-real-secret,
        limit: 5,
        files: false,
        prs: false,
        api_url: 'http://127.0.0.1:9',
      }
  - { name: pushes, connector: github_app, paused: true, config: { credential: main } }
  - name: status
    connector: http_poll
    paused: true
    poll: 30s
    config:
      url: http://127.0.0.1:9/status
      method: POST
      body: { since: 5, open: true }
      headers: { Accept: application/json }
      credential: not-a-real-secret
      credential_header: X-Key
      payload_key: data.items
      event_type: status
      event_type_field: kind
      text_template: '{name} is {state}'
      event_time_field: updated
      id_field: id
  - name: orders
    connector: postgres
    paused: true
    config:
      dsn: postgres://me:not-a-real-secret@127.0.0.1:9/shop
      table: public.orders
      cursor_column: id
      time_column: created_at
      columns: id, status
      limit: 50
  #TMP      text_template: 'order {id} is {status}'
  - { name: site, connector: vercel }
  - name: runbooks
    connector: reference
    config:
      attachments:
        - { name: disk.md, format: md, content: "# Disk\n\nRotate the logs first.\n", labels: { service: db-1 } }
        - { name: owners.txt, content: Ask the storage team. }
  - { name: notes, connector: memory, config: { key: team } }
triggers:
  - name: errors
    sources: [app]
    key_field: service
    description: Errors appear.
    filters:
      - { field: level, op: in, value: [error, fatal] }
      - { field: ms, op: gte, value: 0 }
      - { field: text, op: contains, value: disk }
    condition: { aggregate: count, predicate: '>= 1', window: 5m }
    emit: { kind: error_burst, context_window: 30m }
    cooldown: 1h
  - name: slow
    sources: [app, traces.prod]
    paused: true
    filters: [{ field: http.route, op: neq, value: /health }]
    condition: { aggregate: avg, field: ms, predicate: '> 500.5', window: 90s, group_by: [service, route] }
  - name: paged
    project: Payments
    sources: [alerts]
    key_field: service.name
    condition: { aggregate: any, field: value, predicate: '== 1', window: 1m, group_by: key_value }
  - { name: rounds, sources: [app], paused: true, condition: { every: 10m, summary_by: [service, http.route] } }
mcp_servers:
  - {
      name: ops,
      url: 'http://127.0.0.1:9/mcp',
      auth_header: X-Key,
      auth_value: not-a-real-secret,
      headers: { X-MCP-Readonly: 'true' },
    }
  - { name: hub, url: 'http://127.0.0.1:9/mcp', auth_value: 'credential:github/main', project: Payments }
agents:
  - name: triage
    trigger: paged
    prompt: "Look at it: what broke, and since when?\nThen conclude."
    concludes: true
    verdicts: [{ verdict: investigate, when: the cause is open }, resolved]
    handoffs: [{ verdict: investigate, agent: root-cause, cooldown: 2h }]
    max_rounds: 4
    daily_cap: 20
    budget_usd: 2.5
    provider: anthropic
    model: claude-haiku-4-5-20251001
    slack_channel: C0123ABCD
    slack_webhook: https://127.0.0.1:9/not-a-real-secret
    webhook_url: http://127.0.0.1:9/findings
    webhook_token: not-a-real-secret
    webhook_key_label: k8s.pod-name
  - { name: root-cause, trigger: '', prompt: Find the cause., mcp_servers: [ops, hub], project: Payments }
projects:
  - { template: default, name: Default, goal: Keep the shop up }
  - { template: custom, name: Payments, goal: Money moves, objects: [{ kind: source, name: orders }] }
  - { template: custom, name: Web shop, objects: [{ kind: trigger, name: slow }, { kind: agent, name: root-cause }] }
skills:
  - {
      name: free-disk,
      description: When a disk fills.,
      body: "1. Rotate.\n2. Grow.\n",
      project: Payments,
      used_by: [Web shop],
    }
wiring:
  - { project: Web shop, wake: slow, agent: triage, enabled: true }
  - { project: Web shop, agent: triage, verdict: resolved, to: root-cause, cooldown: 5m }
