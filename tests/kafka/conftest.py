from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient

from tools.registry import Registry

pytest.register_assert_rewrite(
    "tests.kafka.harness", "tests.kafka.ordeal", "tests.kafka.secured", "tests.kafka.witness"
)

from tests.kafka.harness import App  # noqa: E402
from tests.kafka.secured import PASSWORD, Secured  # noqa: E402
from tests.kafka.witness import Witness  # noqa: E402
from tools.broker import Cluster  # noqa: E402
from tools.broker.secured import SecuredCluster  # noqa: E402


@pytest.fixture(scope="session")
def kafka(cluster: Cluster) -> Iterator[Witness]:
    with closing(Witness(cluster.bootstrap)) as witness:
        yield witness


@pytest.fixture
def app(weir: Path, kafka: Witness, tmp_path: Path) -> Iterator[App]:
    with closing(App(weir, kafka, tmp_path)) as application:
        yield application


@pytest.fixture(scope="session")
def secured(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Secured]:
    """A second broker, for all that needs TLS, a login or ACLs."""
    with (
        SecuredCluster(tmp_path_factory.mktemp("secured"), {"weir": PASSWORD}) as broker,
        closing(Witness(broker.bootstrap)) as witness,
    ):
        yield Secured(broker, witness)


@pytest.fixture(scope="module")
def registry(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Registry]:
    with Registry(tmp_path_factory.mktemp("registry")) as started:
        yield started


@pytest.fixture(scope="module")
def registry_client(registry: Registry) -> SchemaRegistryClient:
    return SchemaRegistryClient({"url": registry.url})
