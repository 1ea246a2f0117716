"""What `verdag prove` prints: for a terminal, as JSON, for GitHub and as SARIF."""
