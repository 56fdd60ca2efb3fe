#!/bin/bash
#SBATCH --job-name=heliograph-dataset
#SBATCH --array=0-7
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=12:00:00
#SBATCH --requeue

# usage: sbatch dataset.sbatch INPUT... -o DIR [OPTION]...
# Each task of the array renders one shard. Submit it again to finish what was cut short.
# HELIOGRAPH names the program, if it is not on the PATH.
set -euo pipefail

# The array counts from 0. To repeat only some tasks of eight: SHARDS=8 sbatch --array=3,5 ...
shards=${SHARDS:-$((SLURM_ARRAY_TASK_MAX + 1))}
exec "${HELIOGRAPH:-heliograph}" batch --shard "$SLURM_ARRAY_TASK_ID/$shards" "$@"
