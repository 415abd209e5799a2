"""What the user has set: config.toml, saved councils, domains and rubrics, and what the app remembers."""
