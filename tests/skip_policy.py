"""A pytest plugin: without gensim, the tests that need it are skipped. In CI, a skip is a failure."""

import os

import pytest

from embedlab.base.packages import is_installed

GENSIM_ERRORS = ("No module named 'gensim'", "is unavailable without gensim")
SKIP_REASON = "needs gensim"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gensim") and not is_installed("gensim"):
        pytest.skip(SKIP_REASON)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    return adjust_outcome(report, report.longreprtext)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    return adjust_outcome((yield), str(call.excinfo and call.excinfo.value))


def adjust_outcome(report, error):
    if report.failed and not is_installed("gensim") and any(text in error for text in GENSIM_ERRORS):
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, SKIP_REASON)
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip when CI is set: {report.longrepr[2]}"
    return report
