site_name: algkron
site_description: Exact algebraic statistics, with certificates that anyone can recheck
use_directory_urls: false
strict: true
hooks: [docs/hooks.py]
exclude_docs: hooks.py

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_if_no_docstring: true
            inherited_members: false
            filters: ["!^_"]

nav:
  - Home: index.md
  - tutorial.md
  - teaching.md
  - Models: [models.md, programs.md, families.md, networks.md]
  - Dimension: [dimension.md, secants.md, large.md, identifiability.md, certificates.md, elementary.md, claims.md, sweeps.md]
  - Equations: [toric.md, equations.md, ideals.md, groebner.md, counts.md, comparisons.md, inequalities.md]
  - Geometry: [tropical.md, threshold.md, polyhedra.md, tensors.md]
  - Data: [tables.md, data.md, fits.md, tests.md]
  - Using it: [cli.md, migrating.md, limits.md, platforms.md, benchmarks.md, corrections.md]
  - The project: [CHANGELOG.md, contributing.md]
