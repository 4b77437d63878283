#!/bin/sh
# The tables for a paper, as LaTeX compiles them.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq pdflatex
serve_new_home

# compiles FILE: with booktabs alone, and with a glyph for every character. A font that had to be made would be a bitmap.
compiles() {
    printf '%s\n' '\documentclass{article}\usepackage{booktabs}\tracinglostchars=3' \
        "\\begin{document}\\input{$1}\\end{document}" >paper.tex
    MKTEXPK=0 pdflatex -no-shell-escape -halt-on-error -interaction=nonstopmode paper.tex
    [ "$(LC_ALL=C tr -d '\n -~' <"$1" | wc -c)" = 0 ]
}

tables_compile_whatever_users_have_written() {
    jq -n '[([range(1; 128)] | implode), ([range(160; 260)] | implode), ([range(260; 350)] | implode),
            ([range(913; 930), range(931; 970)] | implode), "[b]*", "*", "\\input{none} \\end{tabular} 100% & $x_1^2$",
            "γ=0.9, Müller\u2019s e\u0301 — β₁² ≤ 中 🙂", "a--b\nc"] |
        {base: {algorithm: "pg", gradient: "sampled", seeds: 3, stop: {steps: 2}, schedule: {kind: "constant"},
                mdp: {generator: "chain", name: "#1 ~ chain_γ", sweep: {states: [2, 3]}}},
         methods: [to_entries[] | {base: {name: .value, schedule: {step_size: pow(10; .key - 7)}}}]}' >sweep.json
    api /experiments -d @sweep.json
    answers '/experiments/1?wait=120' '.state == "succeeded"'
    api /experiments/1/jobs -d '{"jobs": [{"mdp": 1, "algorithm": "external", "method": "π_&", "params": {"η_%": "{"}}]}'
    api '/experiments/1/ranking?by=name&format=latex' >ranking.tex
    api '/experiments/1/comparison?format=latex' >comparison.tex
    compiles ranking.tex
    compiles comparison.tex
    # shellcheck disable=SC2016 # the dollars are TeX's
    grep -F '{$\gamma$}=0.9, M\"{u}ller' ranking.tex
    grep -F '1 \times 10^{-7}' comparison.tex
}

a_table_has_the_numbers_of_the_answer() {
    api '/experiments/1/ranking?format=latex' >ranking.tex
    numbers=$(api /experiments/1/ranking | jq -r '.groups[0].closed | [.iqm, .ci_low, .ci_high, .mean, .median] | map(100 * .) | @tsv')
    # shellcheck disable=SC1003,SC2016,SC2086 # the dollars and backslashes are TeX's, and the numbers are several words
    grep -Fx "$(env LC_ALL=C printf 'Vanilla PG & $%.1f\\%%$ & $[%.1f\\%%, %.1f\\%%]$ & $%.1f\\%%$ & $%.1f\\%%$ & 2 & 6 \\\\' $numbers)" ranking.tex
    grep '^%.*flatter' ranking.tex
}

run_tests tables_compile_whatever_users_have_written a_table_has_the_numbers_of_the_answer
