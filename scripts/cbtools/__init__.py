"""The code behind cb_sweep and cb_report. Importing this package needs the standard library only."""
