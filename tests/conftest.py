import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests run side by side, and the libraries' own thread pools would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
