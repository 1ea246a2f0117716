"""The agent on another machine than the server. All that it knows and says goes over HTTP."""
