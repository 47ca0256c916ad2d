"""Follows each benchmark over the nights, finds where a lasting step began, and says what else changed then.

history.py is the place to start. It sorts launches into nights (nights.py) and configurations (configurations.py), has
steps.py find the steps, and adds the changes of set-up (setup.py) and the failed launches (losses.py). wording.py turns
the result into text.
"""
