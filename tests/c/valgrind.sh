#!/bin/sh
# Runs each program given under Valgrind. Any invalid access, or any lost block, is a failure.
set -eu

for program; do
    echo "valgrind $program"
    valgrind --quiet --error-exitcode=1 --fair-sched=try --leak-check=full \
        --errors-for-leak-kinds=definite,indirect,possible \
        --suppressions="$(dirname "$0")/valgrind.supp" "$program"
done
