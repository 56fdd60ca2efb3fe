#!/bin/bash
#SBATCH --job-name=heliograph-experiments
#SBATCH --gres=gpu:1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=8G
#SBATCH --time=15

# From the top of the repository: sbatch bench/experiments/run.sbatch [ARGUMENT OF run.py]...
# Slurm runs a copy of this file from its spool folder, so $0 cannot lead to run.py.
set -euo pipefail
cd "$SLURM_SUBMIT_DIR"
exec bench/experiments/run.py "$@"
