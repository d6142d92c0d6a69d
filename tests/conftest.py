import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not part of the repository."""
    folder = os.environ.get("DIARISK_DATA", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data sets: set DIARISK_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def _no_key_file():
    """Without a key in the environment, pseudonyms would make one in the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIARISK_PSEUDONYM_KEY", "a key for tests and nothing else")
        yield
