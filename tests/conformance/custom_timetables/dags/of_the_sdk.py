import calendars
from airflow.sdk import DAG

dag = DAG("of_the_sdk", schedule=calendars.OfTheSdk("@daily", timezone="UTC"))
