"""The `faultbook` command. Write commands import their machinery only when they run, so that `ask` starts quickly."""
