sources:
  - { name: this_machine, connector: host, poll: 30s }
triggers:
  - name: disk_will_fill
    sources: [this_machine]
    condition: { forecast: used_pct, reaches: 100, within: 4h, window: 1h, per: [mountpoint] }
agents:
  - name: disk-doctor
    trigger: disk_will_fill
    enabled: true
    provider: rules # Remove this line to use your model.
    concludes: true
    verdicts: [investigate, rca, resolved]
    prompt: Say which disk is filling, with what, and the smallest safe step that frees space.
