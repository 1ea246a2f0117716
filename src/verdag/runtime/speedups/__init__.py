"""Every patch that only speed needs."""
