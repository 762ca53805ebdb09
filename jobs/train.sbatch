#!/usr/bin/env bash
# jobs/submit train CONFIG --dataset DIR --out DIR [OPTIONS]
# Each task trains on one GPU, or on its cores if the job has none, over any number of nodes.
#SBATCH --job-name=candle-train
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
source "${CANDLE_JOBS:-jobs}/common.sh" || exit
choose_device
resumably srun candle-train "${device[@]}" "$@"
