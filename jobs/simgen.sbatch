#!/usr/bin/env bash
# From the checkout: sbatch [OPTIONS] jobs/simgen.sbatch CONFIG --out DIR
#SBATCH --job-name=simgen
#SBATCH --ntasks=2
#SBATCH --requeue
exec tools/run srun --mpi=pmix simgen "$@"
