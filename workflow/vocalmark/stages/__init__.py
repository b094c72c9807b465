"""What the rules run. Each module has `run(spec, *outputs)`, and takes all it needs from `spec`.

The planner hashes the spec with the stage's source code, so a stage must read nothing else.
"""
