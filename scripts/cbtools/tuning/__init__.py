"""Turns the results of a sweep into settings for Open MPI.

`algorithms` handles a sweep of the tuned component's algorithms. `comparisons` and `components` handle a sweep of
components, such as HAN against tuned. Both test each rival against the library's default, and `rules` extends the
confirmed wins to ranges of sizes and rank counts. `formats` writes the files.
"""
