"""cb_sweep, which runs an experiment through srun or mpirun. Only its gate needs more than the standard library.

`options` and `request` read what the user asked for, and `design` completes it to an `experiment`. `plan` lists the
launches in random order, `launcher` builds their commands, and `runner` runs them into a `folder`.

A case is one combination of configuration, benchmark, rank count, mapping and arrival pattern. A pass launches every
case once.
"""
