"""What a person or a server does to stored DAGs and runs."""
