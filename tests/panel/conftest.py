import pytest

from tests.panel.table import seat_all
from tests.setting_up import making_councils


@pytest.fixture
async def councils(server):
    seat_all(server)
    async with making_councils() as make:
        yield make


@pytest.fixture
def council(councils):
    return councils()
