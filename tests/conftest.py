import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests run side by side, and the libraries' own thread pools would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--system", action="store_true", help="also run the tests that need more than pip installs")


def pytest_runtest_setup(item):
    if item.get_closest_marker("system") and not item.config.getoption("--system"):
        pytest.skip("needs a server, a cross-compiler or another program: .ci/run installs them and adds --system")
