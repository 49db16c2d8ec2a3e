"""Python imports this at start-up. It attaches the probe, then runs the sitecustomize that it hides."""
import os
import sys


def _run_hidden():
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    here = os.path.dirname(__file__)
    scratch = os.environ.get("AGB_SITE")
    if scratch and scratch not in sys.path and here in sys.path:  # The command has set PYTHONPATH anew.
        sys.path.insert(sys.path.index(here) + 1, scratch)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if os.environ.get("AGB_PROBE"):
    import agb_probe

    agb_probe.attach()
_run_hidden()
