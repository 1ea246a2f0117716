"""Evidence from our store or from a real Airflow, and the bundles that keep it."""
