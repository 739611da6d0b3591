"""Several processes as one job, over MPI. Only `world.join` loads mpi4py, and only for more than one rank."""
