"""Where attempts run. Each module implements `verdag.model.ports.Executor`."""
