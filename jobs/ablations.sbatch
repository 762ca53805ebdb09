#!/usr/bin/env bash
# From the checkout: sbatch [OPTIONS] jobs/ablations.sbatch CONFIG DATASET OUT [--set KEY=VALUE]...
# That trains seven models. The same with --array=7 then scores them.
#SBATCH --job-name=candle-ablations
#SBATCH --array=0-6
#SBATCH --ntasks=1
#SBATCH --requeue
#SBATCH --signal=USR1@120
exec tools/run tools/ablation "$SLURM_ARRAY_TASK_ID" "$@"
