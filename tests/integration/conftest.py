import pytest
from support.batches import direct_batches, in_process_batches


@pytest.fixture(autouse=True)
def no_worker_processes():
    """Starting a worker costs more than most documents do. The system tests use real ones."""
    with in_process_batches():
        yield


@pytest.fixture
def direct(no_worker_processes):
    """For a test of what a batch decides, which needs no Dagster either."""
    with direct_batches():
        yield
