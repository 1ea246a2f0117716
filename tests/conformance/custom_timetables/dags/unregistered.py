import calendars
from airflow.sdk import DAG

dag = DAG("unregistered", schedule=calendars.Unregistered())
