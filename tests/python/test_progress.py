"""The bar in a terminal, in a Jupyter kernel and in a pipe."""

import os
import re
import subprocess
from typing import Any

from jupyter_client.manager import KernelManager

from support import run_python

WAIT = """
import warnings
import dynpg
warnings.simplefilter("ignore", dynpg.JobWarning)
client = dynpg.Client()
mdp = client.generate("committal")
client.submit(mdp, "dynpg", gradient="sampled", seeds=3, stop={"steps": 9}).wait()
client.sweep("two", {"algorithm": ["pg", "dynpg"]}, mdp=mdp, stop={"steps": 9}).wait()
"""
BARS = re.compile(
    r"(\rjob \d+ (\[[#-]{20}\]|is queued)[^\r\n]*)*\rjob \d+ \[#{20}\] 100% 3/3 seeds, succeeded *\r?\n"
    r"(\rexperiment [^\r\n]*)*\rexperiment \d+ \[#{20}\] 100% 2/2 jobs, succeeded *\r?\n"
)


def test_a_terminal_gets_a_bar() -> None:
    screen, terminal = os.openpty()
    assert run_python(WAIT, stderr=terminal, env=os.environ | {"COLUMNS": "80"}) == ""
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert BARS.fullmatch(shown[:-1].decode()), shown


def test_a_pipe_gets_none() -> None:
    assert run_python(WAIT, stderr=subprocess.STDOUT) == ""


def test_jupyter_gets_a_bar_in_the_cells_output() -> None:
    # Over Unix sockets, since a port that was free when it was chosen may be taken when the kernel starts.
    kernel = KernelManager(transport="ipc", ip="kernel")
    kernel.start_kernel(env=os.environ | {"COLUMNS": "80"})
    notebook = kernel.blocking_client()
    messages: list[Any] = []
    try:
        notebook.start_channels(hb=False)
        notebook.wait_for_ready(timeout=120)
        notebook.execute_interactive(WAIT, output_hook=messages.append, timeout=120)
    finally:
        notebook.stop_channels()
        kernel.shutdown_kernel(now=True)
    shown = "".join(each["content"]["text"] for each in messages if each["content"].get("name") == "stdout")
    assert BARS.fullmatch(shown), messages
