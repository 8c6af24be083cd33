site_name: nullsift
strict: true
use_directory_urls: false
validation: {anchors: warn, omitted_files: warn}

theme:
  name: readthedocs
  # It would be fetched from another site.
  highlightjs: false

markdown_extensions: [pymdownx.highlight, pymdownx.superfences, tables, {toc: {permalink: true}}]

plugins:
  - search
  - cyclopts
  - mkdocstrings:
      handlers:
        python:
          options:
            # Signatures gain their keywords when they are imported.
            force_inspection: true
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            members_order: source
            filters: ["!^_"]
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - index.md
  - Tutorial: tutorial.md
  - How to:
      - how-to/test-your-returns.md
      - how-to/decide-what-to-trade.md
      - how-to/record-a-search.md
      - how-to/audit-a-search.md
      - how-to/use-a-holdout.md
      - how-to/watch-a-live-strategy.md
      - how-to/run-unattended.md
      - how-to/query-results.md
      - how-to/back-up.md
      - how-to/use-a-cluster.md
      - how-to/adjust-p-values.md
  - Methods:
      - methods/validation.md
      - methods/decisions.md
      - methods/audit.md
      - methods/live.md
      - methods/error-rates.md
      - methods/performance.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/stats.md
      - reference/inputs.md
      - reference/report.md
      - reference/diagnostics.md
      - reference/ledger.md
      - reference/audit.md
      - reference/live.md
      - reference/serve.md
      - reference/workspace.md
      - reference/sql.md
  - architecture.md
