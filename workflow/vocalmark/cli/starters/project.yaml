# A vocalmark project. Paths count from this file.
#   vocalmark check .    lists every problem, or sums up the cohort and the work ahead
#   vocalmark run .      writes results/report.html; add --profile slurm on a cluster

corpora:
  clinic:
    recordings: recordings.csv # one row per recording: CSV, TSV or XLSX
    # columns: {participant: Child ID}   # where a header differs from vocalmark's name
    # speakers: {SPK_01: child}          # annotation labels that vocalmark does not know
    # Recordings with no annotation are segmented automatically. To correct them, fill in answers/clinic.csv.
    # segmenter: default                 # also completes partly annotated ones; or a bundle's folder, or none

# With no studies, a run still writes each corpus's segments and conversational measures.
studies:
  diagnosis:
    corpus: clinic
    tasks:
      diagnosis: {target: diagnosis} # any column of the sheet; a number with many values is a score
    models: [auto]
    splits: {method: kfold, count: 5, repeats: 10} # always by child

  # A published method, on the columns ados_sa and ados_rrb:
  # severity:
  #   preset: severity   # or detection, transfer, language_sample, segmentation
  #   corpus: clinic
  #   budget: quick      # or paper, for the published settings

# For --profile slurm. With none of these, the cluster's defaults are used.
# cluster:
#   account: my_lab
#   partition: cpu
#   gpu_partition: gpu   # or none
#   gpu_request: gpus    # or gres
