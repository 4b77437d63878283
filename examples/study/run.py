#!/usr/bin/env python3
"""Runs the study of docs/study.md on a server, prints its numbers and tables, and draws its figures.

Needs Gymnasium, Matplotlib and the client in clients/python, which finds the server as docs/python.md says.
"""

import argparse
import sys
import warnings
from pathlib import Path

import matplotlib.pyplot as plt

import dynpg
from comparisons import defaults, finite_horizons, learning_times, memory, standard_models
from networks import networks
from paper import lower_bound, paper_figures, scaling

# A part is told whether this is a rehearsal. It prints its numbers, and returns its figure if it has one.
PARTS = {
    part.__name__: part
    for part in (
        paper_figures,
        scaling,
        lower_bound,
        standard_models,
        defaults,
        learning_times,
        finite_horizons,
        memory,
        networks,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="where the figures go")
parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}. Default: all")
parser.add_argument("--small", action="store_true", help="a rehearsal of a few seconds")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")
options.folder.mkdir(parents=True, exist_ok=True)
# The sweeps include bad settings on purpose.
warnings.simplefilter("ignore", dynpg.JobWarning)
plt.rc("axes.spines", top=False, right=False)
plt.rcParams.update({"figure.constrained_layout.use": True, "font.size": 9})
for name in options.parts or PARTS:
    print(f"\n## {name.replace('_', ' ')}\n", flush=True)
    try:
        if figure := PARTS[name](options.small):
            figure.savefig(options.folder / f"{name.replace('_', '-')}.png", dpi=110)
    except dynpg.Error as error:
        sys.exit(str(error))
