import os

from hypothesis import HealthCheck, settings

# A test of a kernel must not get the plain twin because the cache is cold.
os.environ["ALGKRON_WAIT_FOR_KERNELS"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
