# All that depends on your cluster. Edit this file, or put your changes in another and name it in CANDLE_SITE.

# Options of sbatch, sized for configs/paper.yaml.
every_job=() # such as --account=NAME --partition=NAME
simgen_job=(--ntasks=16 --mem-per-cpu=2G --time=2:00:00)
# One task a GPU. GPUs are asked for by node, so that NCCL sees all of a node's. Without them, it trains on CPUs.
train_job=(--nodes=2 --ntasks-per-node=4 --gpus-per-node=4 --cpus-per-task=16 --mem-per-cpu=1G --time=12:00:00)
infer_job=(--array=1-8 --cpus-per-task=2 --mem-per-cpu=2G --time=2:00:00)
eval_job=(--ntasks=16 --mem-per-cpu=2G --time=4:00:00)

# How often a job that runs out of time may queue itself again.
most_requeues=20

# One of `srun --mpi=list`, which must suit the MPI that the programs were built with.
mpi_plugin=pmix

# The folder of installed programs, such as PREFIX/bin. Empty means the checkout's, through tools/run.
programs=

# Runs before each job, and before jobs/submit checks a configuration.
prepare_environment() {
  : # such as: module load openmpi; export NCCL_SOCKET_IFNAME=ib0
}
