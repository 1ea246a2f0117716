"""What the HTTP API reads: each collection as a `Listing`, with its filters and orders under Airflow's names."""
