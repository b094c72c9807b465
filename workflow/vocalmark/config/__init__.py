"""A project's config.yaml: `schema` says what it may hold, `loading` reads it, `presets` fills it in."""
