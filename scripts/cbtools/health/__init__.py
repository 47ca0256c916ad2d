"""The state of each node over time, from a folder of cb_check's results.

`reading` reads the folder, `nodes` works out the states, and `digest` puts them in words. The page and the export for
Prometheus show the same states.
"""
