# For a cluster whose own Python is older than 3.11. From the top of the checkout:
#   conda env create --file envs/conda.yaml && conda activate vocalmark && pip install --no-deps --editable .
name: vocalmark
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.txt
