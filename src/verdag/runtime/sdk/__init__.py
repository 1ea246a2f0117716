"""Every private name of the Task SDK that is used, and every patch that behaviour needs."""
