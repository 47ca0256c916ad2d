# Alerting rules for the metrics of cb_report status and cb_report export. See docs/running-a-cluster.md.
groups:
  - name: cb
    rules:
      - alert: CbNodeBad
        expr: cb_node_health{state="bad"} == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.host }} failed cb_check. For the reason, run cb_report status"

      # The next check settles most undecided nodes.
      - alert: CbNodeUndecided
        expr: cb_node_health{state="undecided"} == 1
        for: 2d
        labels:
          severity: warning
        annotations:
          summary: "cb_check has not been able to judge {{ $labels.host }} for two days"

      # This also fires if the checks have stopped. A bad node is usually drained, and has its own alert.
      - alert: CbNodeNotChecked
        expr: >
          time() - cb_node_last_check_timestamp_seconds > 3 * 86400
          unless on (host) cb_node_health{state="bad"} == 1
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }} has not been checked for three days"

      # cb_check holds a node to its last pass, so it misses a decline of all nodes by a little each day.
      - alert: CbNodeDeclining
        expr: cb_node_bandwidth_bytes_per_second < 0.85 * quantile_over_time(0.9, cb_node_bandwidth_bytes_per_second[30d])
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }} has lost over 15% of its bandwidth within 30 days"

      - alert: CbNoMetrics
        expr: absent(cb_node_health)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Prometheus gets no metrics from cb"
