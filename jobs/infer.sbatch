#!/usr/bin/env bash
# From the checkout: sbatch [--array=1-N] [OPTIONS] jobs/infer.sbatch RECORDING... --out DIR
# Each task of the array takes its share of the recordings. Number the tasks without gaps.
#SBATCH --job-name=candle-infer
#SBATCH --array=1-2
#SBATCH --requeue
exec tools/run candle-infer "$@" --part "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT"
