#!/usr/bin/env bash
# From the checkout: sbatch [OPTIONS] jobs/train-gpu.sbatch CONFIG --dataset DIR --out DIR
# One task a GPU. They are asked for by node, so that NCCL sees all of a node's.
#SBATCH --job-name=candle-train
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --requeue
#SBATCH --signal=USR1@120
export CANDLE_CUDA=1
exec tools/run srun --cpus-per-task="$SLURM_CPUS_PER_TASK" candle-train "$@" --set train.device=cuda
