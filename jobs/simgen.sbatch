#!/usr/bin/env bash
# jobs/submit simgen CONFIG --out DIR [OPTIONS]
#SBATCH --job-name=simgen
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
source "${CANDLE_JOBS:-jobs}/common.sh" || exit
resumably srun simgen "$@" || (($? == 3)) # skipped heads need not stop the training
