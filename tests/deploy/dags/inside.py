from airflow.sdk import DAG, task

with DAG("inside", schedule="@once", is_paused_upon_creation=False):

    @task
    def look_around():
        import os
        import sys

        return {
            "user": os.getuid(),
            "prefix": sys.prefix,
            "has_token": os.access("/run/secrets/kubernetes.io/serviceaccount/token", os.F_OK),
        }

    look_around()
