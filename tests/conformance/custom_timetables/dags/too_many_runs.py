import calendars
from airflow.sdk import DAG

dag = DAG("too_many_runs", schedule=calendars.OneAtATime())
