import pytest
from hypothesis import HealthCheck, settings

import wgtensor as xp

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("seeded"), derandomize=False, max_examples=400
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def on_the_gpu():
    """With no adapter this raises, so the tests fail and never fall back to the host."""
    xp.set_default_device("gpu")


@pytest.fixture(params=["gpu", "host"])
def on_each_device(request):
    xp.set_default_device(request.param)
    yield
    xp.set_default_device("gpu")
