"""Shows that an import may be shared by forks: `trace` checks what it does, and `state` what it leaves behind."""
