import pytest

from tests.engine.table import Table


@pytest.fixture
async def table(server):
    async with Table(server) as made:
        yield made
