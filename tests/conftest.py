import os
from pathlib import Path

import pytest

SHARED_DATA = Path(os.environ.get("DYNACLUST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture
def shared_data():
    """The folder of public data, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data is not here; DYNACLUST_DATA names its folder")
    return SHARED_DATA


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("needs fork, signals or a shell")
