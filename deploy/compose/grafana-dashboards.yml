apiVersion: 1
providers:
  - { name: Firstlook, options: { path: /etc/grafana/dashboards } }
