site_name: enpath_py
docs_dir: build/manual  # .ci/manual copies docs/ there
theme:
  font: false
exclude_docs: |
  vignettes/render.py
  __pycache__/
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            heading_level: 3
            members_order: source
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - install.md
  - Vignettes:
      - vignettes/quick_start.md
      - vignettes/hitters.md
      - vignettes/recording.md
      - vignettes/caret.md
      - vignettes/cox_signature.md
      - vignettes/cross_check.md
      - vignettes/replication.md
      - vignettes/solvers.md
  - Porting:
      - from-r.md
      - recording.md
      - differences.md
      - versions.md
      - r-functions.md
      - caret.md
      - r-objects.md
      - input.md
  - Topics:
      - cox.md
      - families.md
      - assessment.md
      - plots.md
      - replication.md
      - audit.md
      - solvers.md
      - saving.md
      - scikit-learn.md
      - dask.md
  - parity.md
  - performance.md
  - api.md
  - algorithm.md
  - architecture.md
