import gc
import os

import pytest

from enpath_py._exchange.bridge.session import RUnavailableError, rinterface


def pytest_collection_finish():
    gc.freeze()  # or each collection in a test would walk every test and module


def pytest_runtest_setup(item):
    if item.get_closest_marker("live") is None:
        return
    try:
        rinterface()
    except RUnavailableError as error:
        if os.environ.get("ENPATH_REQUIRE_R"):
            raise
        pytest.skip(f"live test needs R with glmnet: {error}")
