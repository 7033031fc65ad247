site_name: sepset
site_description: Causal discovery, effects and Markov blankets from a table
strict: true

theme:
  name: readthedocs
  highlightjs: false  # so that the site needs nothing from another host

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # The same anchors as on a repository's own pages, so that a link works in both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: google
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            inherited_members: true
            members_order: source
            filters: ["!^_"]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start:
      - index.md
      - Tutorial: tutorial.md
      - Options: options.md
      - migrating.md
  - Worked examples:
      - example-features.md
      - example-policy.md
      - example-study.md
  - Your data:
      - files.md
      - tables.md
      - Experiments and batches: experiments.md
      - time.md
      - hidden.md
  - Questions:
      - results.md
      - drivers.md
      - Effects: effects.md
      - validate.md
      - blankets.md
  - Handing on:
      - report.md
      - formats.md
      - saved.md
  - Methods:
      - searches.md
      - tests.md
      - speed.md
      - simulation.md
      - architecture.md
  - Measurements:
      - measured/accuracy.md
      - measured/blankets.md
      - measured/claims.md
      - measured/effects.md
      - measured/experiments.md
      - measured/hidden.md
      - measured/speed.md
      - measured/tables.md
      - measured/tests.md
      - measured/time.md
      - measured/validate.md
      - study-p3pc.md
      - study-blankets.md
  - Reference:
      - reference.md
      - notices.md
