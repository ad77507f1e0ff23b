#!/bin/bash
# Usage: timed.sh SECONDS COMMAND...
# Prints the wall time and the peak memory of COMMAND's largest process. Exits 124 if COMMAND had to be stopped.
start=${EPOCHREALTIME/[.,]/}
/usr/bin/time -f %M -o "$HOME/peak" timeout --kill-after 10 "$@" >"$HOME/output" 2>&1; status=$?
echo "microseconds $((${EPOCHREALTIME/[.,]/} - start)) kibibytes $(tail -n 1 "$HOME/peak")"
tail -n 100 "$HOME/output" >&2
exit $status
