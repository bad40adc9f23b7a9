# conda env create -f environment.yml && conda activate playerface && make train-pokerface PYTHON=python
name: playerface
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - make
  - pip:
      - -e .[dev]
