#!/usr/bin/env bash
# usage: test_in_wine.sh FOLDER PYTEST_ARGUMENTS...
#
# Runs the tests in what set_up_wine.sh has put in FOLDER, with one Wine for each core. A program
# there mostly waits for Wine's server, and does so half as long when both are on the same core.
set -euo pipefail
folder=$(realpath "$1")
shift
read -ra cores < <(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:8])')

# The tests' own files are UTF-8; the programs that they start are left with the code page.
# A passed test's folder is removed, since Wine lists a whole folder to find that a name is free.
pytest_on() {
  local core=$1
  shift
  WINE_MACHINE=wine-$core taskset -c "$core" "$folder/run" PYTHONUTF8=1 CULI_TEST_WHEELS="Z:$folder/wheel" \
    python.exe -m pytest -rsfE -o cache_dir="Z:$folder/wine-$core/pytest" -o tmp_path_retention_policy=failed "$@"
}

run_part() {
  local number=$1 status=0
  local core=${cores[$number]}
  shift
  rm -rf "$folder/wine-$core"
  cp -a "$folder/wine" "$folder/wine-$core"
  pytest_on "$core" --part "$number/${#cores[@]}" "$@" || status=$?
  # Wine fails to start about one process in some thousands, so what fails is run once more.
  if [ $status = 1 ] && [ -s "$folder/wine-$core/pytest/v/cache/lastfailed" ]; then
    status=0
    pytest_on "$core" --last-failed "$@" || status=$?
  fi
  local has_no_tests=$((status == 5 && number > 0))
  ((has_no_tests)) || return $status
}

parts=()
for number in "${!cores[@]}"; do
  run_part "$number" "$@" >"$folder/part-$number.log" 2>&1 &
  parts+=($!)
done
result=0
for number in "${!parts[@]}"; do
  wait "${parts[$number]}" || result=$?
  cat "$folder/part-$number.log"
done
exit $result
