name: r-compat
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - r-glmnet=5.0
  - r-mass  # for the negative binomial
  - r-butcher
  - r-caret
  - r-catools
  - r-e1071
  - r-mlmetrics
  - r-parsnip
  - r-proc
  - r-recipes
  - r-rsample
  - r-workflows
  - rpy2
