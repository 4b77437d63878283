# shellcheck shell=sh
# run_tests FUNCTION...: each passes unless one of its commands fails.
run_tests() {
    echo "1..$#"
    set +e
    for name; do
        # Not in a condition, where the shell would ignore failures.
        (
            set -e
            $name
        ) >&2
        status=$?
        [ $status = 0 ] || printf 'not '
        echo "ok - $name"
    done
}
