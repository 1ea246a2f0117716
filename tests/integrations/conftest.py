import os

# Cosmos, dag-factory and dbt report their use to their makers unless they are told not to.
os.environ["DO_NOT_TRACK"] = "True"
os.environ["DBT_SEND_ANONYMOUS_USAGE_STATS"] = "False"
