#!/usr/bin/env bash
# From the checkout: sbatch [OPTIONS] jobs/train.sbatch CONFIG --dataset DIR --out DIR
#SBATCH --job-name=candle-train
#SBATCH --ntasks=2
#SBATCH --requeue
#SBATCH --signal=USR1@120
exec tools/run srun candle-train "$@"
