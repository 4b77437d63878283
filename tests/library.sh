#!/bin/sh
# libdynpg as its user has it: installed, and found by pkg-config.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
need c++
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
cd "$stage"
staged() { MAKEFLAGS='' make -s -C "$(dirname "$DYNPG")" "$1" DESTDIR="$stage/root" >&2; }
staged install
PKG_CONFIG_PATH=$(dirname "$(find "$stage/root" -name dynpg.pc)")
export PKG_CONFIG_PATH PKG_CONFIG_SYSROOT_DIR="$stage/root" LD_LIBRARY_PATH="${PKG_CONFIG_PATH%/*}"
includes=$(pkg-config --keep-system-cflags --cflags dynpg)
libraries=$(pkg-config --keep-system-libs --libs dynpg)
headers=$(cd "$DYNPG_SOURCE/include" && echo dynpg/*.h)

# The build's flags are needed, since they may hold a sanitizer.
# shellcheck disable=SC2086 # the flags are several words
compile() { $CC $CFLAGS -Wall -Wextra -Wpedantic -Werror $includes "$@"; }
# shellcheck disable=SC2086
link_program() { compile -o program "$@" $libraries; }

# shellcheck disable=SC2086
include_all() { printf '#include <%s>\n' $headers; }

# Functions and tables. Functions that the headers define have a body, not a semicolon, after their parameters.
declared_symbols() {
    include_all | compile -E -P - | tr '\n;' ' \n' >declarations
    {
        sed -n '/return /!s/.*\(dynpg_[a-z0-9_]*\)([^{}]*) *$/\1/p' declarations
        grep -o 'dynpg_[a-z_]*\[\]' declarations | tr -d '[]'
    } | sort
}

each_header_compiles_alone_in_c_and_cpp() {
    for header in $headers; do
        printf '#include <%s>\nint main(void) { return 0; }\n' "$header" >alone.c
        compile -fsyntax-only -std=c99 alone.c
        compile -fsyntax-only -std=c++11 -x c++ alone.c
    done
}

just_the_declared_symbols_are_exported() {
    declared_symbols >declared
    grep -x dynpg_solve declared
    nm -D --defined-only --format=just-symbols "$LD_LIBRARY_PATH/libdynpg.so" | grep -v '^__odr_asan' | sort |
        diff declared -
}

cpp_links_to_each_function() {
    {
        include_all
        declared_symbols | sed 's/.*/auto *use_& = &;/'
        echo 'int main() {}'
    } >all.cc
    link_program -std=c++11 all.cc
}

# V = 1 + 0.9 (0.7 V + 0.3 (-1 + 0.9 V)), so V = 0.73 / 0.127.
the_example_finds_the_optimal_policy() {
    link_program "$DYNPG_SOURCE/examples/library/machine.c"
    readelf -d program | grep 'NEEDED.*\[libdynpg\.so\.[0-9]*\]'
    ./program >printed
    diff - printed <<END
optimal value 5.75, learnt 5.75
good: run    1.00
worn: repair 1.00
worn: sell   0.00
END
}

the_best_kernels_need_no_call() {
    link_program -x c - <<END
#include <dynpg/host.h>
int main(void)
{
    const char *at_first = dynpg_kernels_name();
    return !dynpg_select_kernels(NULL) || dynpg_kernels_name() != at_first;
}
END
    ./program
}

uninstall_leaves_no_file() {
    staged uninstall
    [ -z "$(find root ! -type d)" ]
}

run_tests each_header_compiles_alone_in_c_and_cpp just_the_declared_symbols_are_exported cpp_links_to_each_function \
    the_example_finds_the_optimal_policy the_best_kernels_need_no_call uninstall_leaves_no_file
