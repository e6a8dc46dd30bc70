import os
from pathlib import Path

import pytest

from convkern._core.cpu import SUPPORTED

pytest.register_assert_rewrite("contract")


@pytest.fixture(params=[*SUPPORTED, "none"])
def backend(request, monkeypatch):
    """Run the test on every back end that this processor has."""
    monkeypatch.setenv("CONVKERN_SIMD", request.param)
    return request.param


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which are not part of the project."""
    if not os.environ.get("CONVKERN_DATA"):
        pytest.skip("CONVKERN_DATA does not name a data folder")
    return Path(os.environ["CONVKERN_DATA"])
