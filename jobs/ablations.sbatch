#!/usr/bin/env bash
# jobs/submit ablations CONFIG DATASET OUT [--set KEY=VALUE]... [-- OPTIONS OF candle-eval]
# Tasks 0 to 6 train a model each, and task 7 scores them.
#SBATCH --array=0-6
#SBATCH --job-name=candle-ablations
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
source "${CANDLE_JOBS:-jobs}/common.sh" || exit
task=("$jobs/../tools/ablation" "$SLURM_ARRAY_TASK_ID")
if ((SLURM_ARRAY_TASK_ID == 7)); then
  with_programs "${task[@]}" "$@"
else
  choose_device
  resumably "${task[@]}" "${@:1:3}" "${device[@]}" "${@:4}"
fi
