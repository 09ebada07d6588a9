global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: firstlook
    authorization: { credentials_file: /run/secrets/metrics-token }
    dns_sd_configs:
      - { names: [ingest, triggers, agents, api, mcp-gateway], type: A, port: 8787 }
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: service }
