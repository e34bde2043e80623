name: r-compat
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - r-glmnet=5.0
  - r-mass  # for the negative binomial
  - rpy2
