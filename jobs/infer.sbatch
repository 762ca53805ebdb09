#!/usr/bin/env bash
# jobs/submit infer RECORDING... --out DIR [OPTIONS]
# Each task of an array takes its share of the recordings. Number the tasks without gaps.
#SBATCH --job-name=candle-infer
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
source "${CANDLE_JOBS:-jobs}/common.sh" || exit
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != SLURM_ARRAY_TASK_COUNT)); then
    echo "The array's numbers have gaps, so some recordings would be left out." >&2
    exit 2
  fi
  set -- "$@" --part "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT"
fi
resumably srun candle-infer "$@"
