"""cb_sweep: runs an experiment through srun or mpirun. Needs only the standard library."""
