"""Where attempts run. Each module implements `verdag.core.model.ports.Executor`."""
