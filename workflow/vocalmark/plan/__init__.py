"""From a project's config and sheets to the jobs that build its results. Nothing here imports torch."""
