import pytest

from council_tui.predictions import PredictionLog


@pytest.fixture
def log(fresh_user):
    return PredictionLog()
