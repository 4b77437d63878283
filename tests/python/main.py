"""Runs the test_ functions of the modules beside it, and speaks TAP."""

import importlib
import traceback
from pathlib import Path

modules = [importlib.import_module(path.stem) for path in sorted(Path(__file__).parent.glob("test_*.py"))]
tests = [test for module in modules for name, test in vars(module).items() if name.startswith("test_")]
print(f"1..{len(tests)}")
for number, test in enumerate(tests, 1):
    verdict = "ok"
    try:
        test()
    except Exception:
        traceback.print_exc()
        verdict = "not ok"
    print(verdict, number, test.__name__.removeprefix("test_").replace("_", " "), flush=True)
