#!/usr/bin/env bash
# Checks that failures, and NVIDIA's tools, name the line of the user's source.
set -u
cd "$(dirname "$0")/../.."
suite=build/gpu/gpu_tests
passed=0 failed=0 skipped=0

line_of() { grep -n -- "$2" "$1" | cut -d: -f1; }

# expect WHAT PATTERN COMMAND...
expect() {
  local what=$1 pattern=$2 output
  shift 2
  if ! command -v "$1" >/dev/null; then
    echo "skipped, because $1 is not installed: $what"
    skipped=$((skipped + 1))
  elif output=$("$@" 2>&1); grep -Eq -- "$pattern" <<<"$output"; then
    echo "ok: $what"
    passed=$((passed + 1))
  else
    printf 'FAILED: %s\nexpected %s in:\n%s\n' "$what" "$pattern" "$(tail -n 30 <<<"$output")"
    failed=$((failed + 1))
  fi
}

faults=tests/gpu/faults.tile
expect "a failed check names its line" "faults.tile:$(line_of $faults '// unproved')" $suite '[trap]'
expect "a failed check fails the launch" "All tests passed" $suite '[trap]'
expect "compute-sanitizer names a stray store's line" "faults.tile:$(line_of $faults '// stray')" \
  compute-sanitizer $suite '[stray]'
expect "compute-sanitizer finds nothing in the suite" "ERROR SUMMARY: 0 errors" compute-sanitizer $suite
expect "Nsight Compute names the GEMM's line" "^\"$(line_of samples/gemm.tile 'mma(')\",\".*mma\(" \
  ncu --clock-control none --launch-count 1 --section SourceCounters --import-source yes \
  --source-folders samples --page source --print-source cuda,sass --csv $suite GEMM

echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" = 0 ]
