"""Compile the common kernels once, so that parallel workers load them and do not each compile them."""

import subprocess
import sys

_WARM_UP = """
import sys, warnings, sepset
warnings.simplefilter("ignore")
dag = sepset.simulate.random_dag(6, degree=2, seed=0)
for kind in sys.argv[1:]:
    table = dag if kind == "oracle" else sepset.simulate.sample(dag, 300, kind=kind, seed=0)
    for method in ("auto", "p3pc", "peel"):
        sepset.discover(table, method, bootstrap=0)
"""


def pytest_sessionstart(session):
    if session.config.pluginmanager.has_plugin("dsession"):  # only the process that starts the workers has it
        shares = (["linear", "mixed"], ["oracle", "categorical"])
        for job in [subprocess.Popen([sys.executable, "-c", _WARM_UP, *kinds]) for kinds in shares]:
            job.wait()
