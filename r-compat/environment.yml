name: r-compat
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - r-glmnet=5.0
  - rpy2
