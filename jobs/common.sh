# What the job scripts and jobs/submit share.
jobs=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source "$jobs/site.sh"
[[ -z ${CANDLE_SITE:-} ]] || source "$CANDLE_SITE"
prepare_environment
set -euo pipefail # only now, since `module` may not bear it

# For srun. It otherwise waits for ever for the partners of a task that has died, and gives each task one core.
export SLURM_MPI_TYPE=$mpi_plugin SLURM_WAIT=${SLURM_WAIT:-60}
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK

with_programs() {
  if [[ -n $programs ]]; then PATH=$programs:$PATH "$@"; else "$jobs/../tools/run" "$@"; fi
}

# Sets `device` to options of candle-train, so that a job with GPUs fails rather than leave them idle.
choose_device() {
  device=()
  if ((${SLURM_GPUS_ON_NODE:-0} > 0)); then
    export CANDLE_CUDA=1
    device=(--set train.device=cuda)
  fi
}

# For a command that goes on where it stopped. Warned of the time limit, it stops that and requeues the job.
resumably() {
  local job=$SLURM_JOB_ID warned=false status=0 child
  [[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  trap 'warned=true; scancel --signal=USR1 "$job" || true' USR1
  with_programs "$@" &
  child=$!
  wait "$child" || status=$?
  $warned || return "$status"
  wait "$child" && return # the warning cut the first wait short
  if ((${SLURM_RESTART_COUNT:-0} >= most_requeues)); then
    echo "Out of time after $most_requeues requeues; submit it again to go on." >&2
    exit 1
  fi
  echo "Out of time; requeueing." >&2
  scontrol requeue "$job"
  exit 1
}
