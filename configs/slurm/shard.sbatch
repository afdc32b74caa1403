#!/usr/bin/env bash
# One shard of a campaign for each task of a job array that counts from 0:
#
#   job=$(sbatch --parsable --array=0-99 shard.sbatch cell.toml runs/tonight)
#   sbatch --dependency="afterok:$job" --wrap 'nearmiss merge runs/tonight/shard-* --out runs/tonight'
#
# A task that is pre-empted, or meets its time limit, goes back into the queue, and resumes.
#SBATCH --job-name=nearmiss
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --time=8:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -uo pipefail

campaign=${1:?usage: sbatch --array=0-N shard.sbatch CAMPAIGN FOLDER [OPTION]...}
folder=${2:?name a folder for the shards}
index=${SLURM_ARRAY_TASK_ID:?submit this as a job array}
# To run a few tasks again, name them in --array, and set SHARDS to the whole count.
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}

"${NEARMISS:-nearmiss}" run "$campaign" --shard "$index/$shards" --out "$folder/shard-$index" \
  --threads "$SLURM_CPUS_PER_TASK" --resume "${@:3}" &
run=$!

# Slurm requeues a pre-empted task by itself, after SIGTERM. USR1 warns of the time limit.
is_late=false
trap 'is_late=true; kill -TERM "$run"' USR1
trap : TERM  # The run has it too, and needs a moment.
status=129
while ((status > 128)) && [[ -n $(jobs -p) ]]; do
  wait "$run"
  status=$?
done
if $is_late && ((status == 3)); then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$index"
fi
exit "$status"
