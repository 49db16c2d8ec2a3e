"""Python imports this at start-up. Whatever leads an import into the user's checkout, such as an
editable install of any kind, it makes it mean the same place in the scratch tree."""
import os
import sys
from importlib.machinery import PathFinder

CHECKOUT, TREE = (os.path.join(os.environ.get(name, ""), "") for name in ("AGB_CHECKOUT", "AGB_TREE"))
# The interpreter and its packages stay where they are, also if that is in the checkout.
KEPT = tuple(folder for folder in (os.path.join(os.path.realpath(place), "") for place in (
    sys.prefix, sys.base_prefix, TREE, os.path.dirname(__file__))) if not CHECKOUT.startswith(folder))


def moved(path):
    real = os.path.realpath(path) if isinstance(path, str) and os.path.isabs(path) else ""
    if not (real + os.sep).startswith(CHECKOUT) or (real + os.sep).startswith(KEPT):
        return path
    return os.path.normpath(TREE + real[len(CHECKOUT):])


class Finder:
    """Stands before a finder that an installer has added, and moves what that one finds."""

    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def __eq__(self, other):
        return self is other or self.finder == other

    def __hash__(self):
        return hash(self.finder)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if spec is None:
            return None
        folders = spec.submodule_search_locations
        if folders is not None and any(moved(folder) != folder for folder in folders):
            folders = spec.submodule_search_locations = [moved(folder) for folder in folders]
        origin = moved(spec.origin)
        if origin == spec.origin or not origin.endswith(".py") and not os.path.exists(origin):
            return spec  # The tree may lack a large folder of compiled modules.
        from importlib.util import spec_from_file_location

        if os.path.exists(origin):
            return spec_from_file_location(name, origin, submodule_search_locations=folders)
        return None


def moving_hook(hook):
    return lambda entry: Finder(hook(entry))


def is_installed(code):
    return not getattr(code, "__module__", "").startswith(("_frozen_importlib", "importlib", "zipimport"))


def run_hidden():
    """Runs the next sitecustomize on the path, which this one hides."""
    from importlib.util import module_from_spec

    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(here) + 1:]) if here in sys.path else None
    if spec:
        spec.loader.exec_module(module_from_spec(spec))


if CHECKOUT and TREE:
    sys.path[:] = map(moved, sys.path)
    sys.meta_path[:] = [Finder(f) if is_installed(f) and hasattr(f, "find_spec") else f for f in sys.meta_path]
    sys.path_hooks[:] = [moving_hook(hook) if is_installed(hook) else hook for hook in sys.path_hooks]
    sys.path_importer_cache.clear()
run_hidden()
