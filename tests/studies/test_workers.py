import subprocess
import sys

PROGRAM = """
import sys, threading
import diarisk

late = []

class Watch:
    def find_spec(self, name, *_):
        if threading.current_thread() is not threading.main_thread():
            late.append(name)

sys.meta_path.insert(0, Watch())
diarisk.fit("pima", models="random_forest,xgboost,catboost,dnn", validation={"inner_folds": 2})
print(*late)
"""


def test_no_worker_imports_a_library_that_another_might_look_into():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, check=True)
    late = set(done.stdout.decode().split())
    assert "diarisk.predictors._tree_kernel" in late  # so the watch does see workers' imports
    assert not late & {"catboost", "jax", "pandas", "polars", "pyarrow", "xgboost"}
