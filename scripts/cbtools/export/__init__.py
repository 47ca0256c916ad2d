"""Exports results for other tools: flat CSV for pandas or a spreadsheet, and gauges for Prometheus."""
