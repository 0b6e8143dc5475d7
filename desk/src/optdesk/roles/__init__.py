"""One module a role. Each is a function of the `Tools` that the policy grants it."""
