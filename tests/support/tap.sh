# shellcheck shell=sh
# run_tests FUNCTION...: each is a test, which fails at its first failing command.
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
