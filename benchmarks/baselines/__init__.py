"""The alternatives, as scripts that a competent user would write. Each uses all cores."""
