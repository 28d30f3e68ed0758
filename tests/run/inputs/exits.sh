# exits.sh STATUS COMMAND...: succeeds if the command exits with STATUS. All its output goes to stdout.
"${@:2}" 2>&1
status=$?
[ $status = "$1" ] || { echo "the exit status is $status, not $1" >&2; exit 1; }
