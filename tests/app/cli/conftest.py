from tests.helpers.crashed_runs import crashed, package
from tests.helpers.predicted_script import script

__all__ = ["crashed", "package", "script"]
