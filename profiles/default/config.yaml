# Always loaded, and it wins over any other profile, so it sets only what suits them all.
__use_yte__: true
__definitions__:
  - import os, sys
  - named = os.environ.get("SNAKEMAKE_PROFILE") or any(word.startswith("--profile") for word in sys.argv)

# On a cluster, this would cap every job at the login node's cores.
?if not named:
  cores: all
scheduler: greedy
rerun-incomplete: true
# A job's key, which is in its output's path or stamp, already covers its settings, inputs and code.
rerun-triggers: [mtime]
