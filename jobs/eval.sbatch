#!/usr/bin/env bash
# From the checkout: sbatch [OPTIONS] jobs/eval.sbatch CONFIG --dataset DIR --out DIR
#SBATCH --job-name=candle-eval
#SBATCH --ntasks=2
exec tools/run srun --mpi=pmix candle-eval "$@"
