from importlib.metadata import version

import pytest

IS_3_3 = version("apache-airflow-task-sdk").startswith("1.3.")
since_3_4 = pytest.mark.skipif(IS_3_3, reason="Airflow 3.3 does not have this")
