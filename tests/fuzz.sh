#!/bin/sh
# Usage: fuzz.sh PROGRAM [LIBFUZZER OPTION...]   Fuzzes each reader, or those in $FORMATS, from the examples
# and from fuzz/seeds, where a first line that begins with ? gives options.
set -eu
program=$1
shift
examples=$(dirname "$0")/../examples/mdps
seeds=$(dirname "$0")/fuzz/seeds
for format in ${FORMATS:-auto native csv npz gymnasium mdptoolbox quantecon cassandra generator columns bridge points}; do
    corpus=$(dirname "$program")/corpus/$format
    mkdir -p "$corpus"
    gzip -n <"$examples/machine.csv" >"$corpus/gzip"
    echo '{"generator": "gridworld", "params": {"map": ["S#G", ".H."], "slip": 0.5}}' >"$corpus/grid"
    echo '{"generator": "garnet", "params": {"states": 4, "actions": 2, "branches": 2}}' >"$corpus/garnet"
    printf 'Title\nstate;action;next;reward;terminated\n"a";1,0;;-1,5;TRUE\n' >"$corpus/spreadsheet"
    printf 'state,action,next,reward\nr0c0,a,r0c1,1\nr0c1,,r0c1,\nR0c1,a,end,0\n' >"$corpus/cells"
    if ! DYNPG_FUZZ_FORMAT=$format "$program" -timeout=20 -artifact_prefix="$corpus-" "$@" "$corpus" "$examples" "$seeds" \
        2>"$corpus.log"; then
        tail -n 40 "$corpus.log"
        exit 1
    fi
    echo "$format: $(tail -n 1 "$corpus.log")"
done
