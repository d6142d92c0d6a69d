import sklearn.linear_model  # noqa: F401 (which loads BLAS and OpenMP)
from threadpoolctl import threadpool_info, threadpool_limits

from diarisk.parallel.local import pool, usable_cores


def limits():
    return {library["num_threads"] for library in threadpool_info()}


def test_a_task_has_one_thread_in_every_library_and_the_caller_gets_its_own_back():
    cores = usable_cores()
    with threadpool_limits(2):
        before = limits()
        with pool(2) as executor:
            assert executor.submit(limits).result() == {1}
            assert executor.submit(usable_cores).result() == 1
        assert limits() == before and usable_cores() == cores
