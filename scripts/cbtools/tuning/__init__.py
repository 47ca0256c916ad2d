"""From a sweep to settings for Open MPI."""
