"""One Flink for the whole run."""

import pytest
from engines import FlinkEngine, WeirEngine

from tools.flink import Flink


@pytest.fixture(scope="session")
def in_flink(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flink")
    with Flink(folder) as flink:
        yield FlinkEngine(flink, folder)


@pytest.fixture(scope="session")
def in_weir(weir, tmp_path_factory):
    return WeirEngine(weir, tmp_path_factory.mktemp("weir"))
