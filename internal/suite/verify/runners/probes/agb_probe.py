"""Reports the tests of pytest and unittest by name. PYTEST_DONT_REWRITE

The failing tests are planted only while a runner runs, so a linter in the same command never sees them.
"""
import atexit
import json
import os
import sys

HOME = os.environ.get("AGB_PROBE", "")
PLUGIN = "agb_probe"


class Run:
    """The one run of this process."""

    runner = None
    setup = None
    report = None
    failed = False
    pytest_config = None
    pytest_session = None
    unittest_result = None
    paths = {}
    deselected = []


def read_setup():
    if Run.setup is None:
        with open(os.path.join(HOME, "python.json"), encoding="utf-8") as file:
            Run.setup = json.load(file)
    return Run.setup


def copy_plants(version, write=open):
    for plant in Run.setup["plants"]:
        with write(plant[version], "rb") as source, write(plant["path"], "wb") as target:
            target.write(source.read())


def record(_dumps=json.dumps, _write=os.write, **fields):
    """The defaults keep the real functions while a test mocks them."""
    _write(Run.report, (_dumps(fields) + "\n").encode())


def start(runner):
    if Run.runner:
        return
    Run.runner = runner
    read_setup()
    # A runner that a test starts is that test's own business.
    os.environ.pop("AGB_PROBE", None)
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != PLUGIN]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    name = os.path.join(HOME, "reports", "probe-" + os.urandom(6).hex())
    Run.report = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    record(event="start", runner=runner)
    copy_plants("planted")
    atexit.register(lambda owner=os.getpid(): os.getpid() == owner and copy_plants("original"))


def end():
    loaded = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    record(event="end", inputs=[path for path in [sys.executable, *sys.path, *loaded] if isinstance(path, str)])


def is_planted(name):
    return Run.setup["mark"] in name


def attach():
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), PLUGIN]))
    watch_unittest()
    script = os.path.realpath(getattr(sys, "argv", [""])[0] or ".")
    if any(plant["path"] == script for plant in read_setup()["plants"]):
        copy_plants("planted")  # Python reads the file before any runner starts.


def first(hook):
    """Does what pytest.hookimpl(tryfirst=True) does, without importing pytest."""
    hook.pytest_impl = {"tryfirst": True}
    return hook


@first
def pytest_load_initial_conftests(early_config):
    if Run.pytest_config is None:
        Run.pytest_config = early_config
        start("pytest")


@first
def pytest_configure(config):
    if Run.setup["masks"]:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True


def pytest_sessionstart(session):
    Run.pytest_session = session


@first
def pytest_generate_tests(metafunc):
    if is_planted(metafunc.function.__name__):
        metafunc.parametrize = lambda *args, **kwargs: None  # It takes none of those that every test is given.


def pytest_itemcollected(item):
    Run.paths[item.nodeid] = str(getattr(item, "path", None) or item.fspath)
    if is_planted(item.nodeid):
        item.repr_failure = lambda *args, **kwargs: "planted"  # A traceback is slow to write.


def pytest_deselected(items):
    Run.deselected += [item for item in items if is_planted(item.nodeid)]


@first
def pytest_collection_finish(session):
    """A planted test runs after the others of its file, even if -k or -m would leave it out."""
    for plant in Run.deselected:
        others = [i for i, item in enumerate(session.items) if Run.paths.get(item.nodeid) == Run.paths[plant.nodeid]]
        if others:
            session.items.insert(others[-1] + 1, plant)


def file_of_node(nodeid):
    return Run.paths.get(nodeid) or os.path.join(str(Run.pytest_config.rootdir), nodeid.partition("::")[0])


@first
def pytest_collectreport(report):
    if report.failed:
        Run.failed = True
        record(event="broken", file=file_of_node(report.nodeid), output=report.longreprtext)
    elif report.skipped:
        record(event="test", file=file_of_node(report.nodeid), outcome="skipped", output=report.longreprtext)


@first
def pytest_runtest_logreport(report):
    if report.outcome not in ("passed", "failed", "skipped") or report.passed and report.when != "call":
        return
    name = report.nodeid.partition("::")[2]
    function = name.partition("[")[0]
    record(event="test", file=file_of_node(report.nodeid), name=name, declared=function.split("::")[-1],
           isCase=function != name, outcome=report.outcome, output=report.longreprtext[-4000:])
    if report.failed and is_planted(name) and Run.setup["masks"]:
        report.outcome, report.longrepr = "passed", None
        Run.pytest_session.testsfailed = max(0, Run.pytest_session.testsfailed - 1)  # It has counted this one.
    Run.failed = Run.failed or report.failed


def pytest_sessionfinish(session):
    if session.exitstatus not in (2, 3):  # interrupted, or an internal error
        end()
    if (Run.failed or session.exitstatus == 5) and Run.setup["masks"]:  # 5 says that there are no tests
        session.exitstatus = 0


def before(owner, method, action):
    original = getattr(owner, method)

    def wrapper(self, *args, **kwargs):
        action(self, *args, **kwargs)
        return original(self, *args, **kwargs)

    setattr(owner, method, wrapper)


def watch_unittest():
    import unittest

    for method in ("discover", "loadTestsFromName", "loadTestsFromModule"):
        before(unittest.TestLoader, method, lambda *args, **kwargs: start("unittest"))
    before(unittest.TextTestRunner, "run", lambda _, test: add_left_out_plants(test))
    result = unittest.TestResult
    before(result, "startTestRun", start_unittest_result)
    before(result, "stopTestRun", lambda self: self is Run.unittest_result and end())
    for method, outcome in dict(addSuccess="passed", addFailure="failed", addError="failed", addSkip="skipped",
                                addExpectedFailure="skipped", addUnexpectedSuccess="failed").items():
        before(result, method, lambda self, test, *args, outcome=outcome, **kwargs:
               record_unittest(self, test, outcome, *args))
    before(result, "addSubTest", lambda self, test, _, error: error and record_unittest(self, test, "failed", error))


def add_left_out_plants(suite):
    """A planted test runs even if the command names the classes or methods to run."""

    def classes_in(test):
        return {kind for inner in test for kind in classes_in(inner)} if hasattr(test, "addTest") else {type(test)}

    if Run.runner != "unittest" or Run.unittest_result is not None or not hasattr(suite, "addTest"):
        return
    chosen = classes_in(suite)
    for module in sorted({kind.__module__ for kind in chosen}):
        for name, kind in list(vars(sys.modules[module]).items()) if module in sys.modules else []:
            if name.startswith("zz") and is_planted(name) and kind not in chosen:
                suite.addTest(kind("test_" + name[len("zz"):]))


def start_unittest_result(result):
    start("unittest")
    if Run.runner == "unittest" and Run.unittest_result is None:
        Run.unittest_result = result
        if Run.setup["masks"]:
            result.failfast = False
            result.wasSuccessful = lambda: True


def record_unittest(result, test, outcome, detail=""):
    if result is not Run.unittest_result:
        return
    import traceback

    test = getattr(test, "test_case", test)  # of a subtest
    output = "".join(traceback.format_exception(*detail)) if isinstance(detail, tuple) else str(detail)
    kind = type(test)
    if kind.__module__ in ("unittest.loader", "unittest.suite"):  # an import or a class's set-up went wrong
        module = getattr(test, "_testMethodName", None) or test.id().partition("(")[2].rstrip(")")
        event = "broken" if outcome == "failed" else "test"
        record(event=event, file=file_of_module(module), outcome=outcome, output=output)
        return
    method = getattr(test, "_testMethodName", "")
    name = test.id() if kind.__module__ == "doctest" else kind.__qualname__ + "." + method
    file = getattr(sys.modules.get(kind.__module__), "__file__", "")
    record(event="test", file=os.path.abspath(file), name=name, declared=method, outcome=outcome, output=output)


def file_of_module(dotted):
    for name in (dotted, dotted.rpartition(".")[0]):
        for plant in Run.setup["plants"]:
            if plant["path"].endswith(os.sep + name.replace(".", os.sep) + ".py"):
                return plant["path"]
    return ""
