import pytest

from tests.panel.table import Councils, seat_all


@pytest.fixture
async def councils(server):
    seat_all(server)
    made = Councils()
    yield made
    await made.close()


@pytest.fixture
def council(councils):
    return councils()
