groups:
  - name: disks
    rules:
      - alert: DiskFilling
        expr: 100 * (1 - node_filesystem_avail_bytes / node_filesystem_size_bytes) > 90
        annotations:
          summary: '{{ $labels.mountpoint }} is {{ printf "%.0f" $value }}% full'
