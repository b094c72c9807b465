"""Statistics on predictions, with children and not rows as the independent observations."""
