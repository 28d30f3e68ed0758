# round_trip.sh SCRATCH FILE VERSION: fails unless FILE, its printed form and tileirdisasm's reading
# of its bytecode are all one program.
set -e
tilec-opt "$2" > "$1.ours"
tilec-opt "$1.ours" | diff "$1.ours" -
tilec-opt "$2" --bytecode="$3" > "$1.bc"
tileirdisasm --preview=simt "$1.bc" > "$1.theirs"
tilec-opt "$1.theirs" | diff "$1.ours" -
