#!/usr/bin/env bash
# jobs/submit eval CONFIG --dataset DIR --out DIR [OPTIONS]
#SBATCH --job-name=candle-eval
#SBATCH --requeue
#SBATCH --open-mode=append
source "${CANDLE_JOBS:-jobs}/common.sh" || exit
with_programs srun candle-eval "$@"
