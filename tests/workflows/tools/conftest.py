import pytest

from refute.core.settings import Machine
from refute.workers.session import Session
from tests.support import QUICK


@pytest.fixture(scope="package")
def session():
    with Session(Machine(), QUICK, 1) as session:
        yield session
