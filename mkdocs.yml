# The documentation site, which `make docs` builds with Zensical.
site_name: lexicon_abm
site_description: How vocabularies emerge and are learned, as a Mesa toolkit
docs_dir: build/pages # written by docs/website/gather.py
use_directory_urls: false

nav:
  - Start:
      - Overview: README.md
      - Tutorial: docs/tutorial.md
      - Gallery of examples: docs/examples.md
      - The browser app: docs/browser.md
  - Simulate:
      - Studies and sweeps: docs/sweeps.md
      - Networks: docs/networks.md
      - Populations: docs/populations.md
      - Structured meanings: docs/structure.md
      - Situations and similarity: docs/situations.md
      - Efficient naming: docs/efficiency.md
  - Work with data:
      - Read your files: docs/files.md
      - Learn words from a corpus: docs/word-learning.md
      - Fit models to people: docs/fitting.md
      - Fit choice by choice: docs/choices.md
  - Extend:
      - Your own rule: docs/own-rule.md
      - The Mesa model: docs/mesa.md
      - Architecture: docs/architecture.md
  - Check the evidence:
      - Results: docs/results.md
      - Performance: docs/performance.md
      - Sources: docs/sources.md
  - Look up:
      - The game and its measures: docs/game.md
      - The rules: docs/rules.md
      - Settings, commands and limits: docs/reference.md
      - Changelog: CHANGELOG.md
  - API:
      - Overview: docs/api/index.md
      - docs/api/model.md
      - docs/api/settings.md
      - docs/api/measures.md
      - docs/api/studies.md
      - docs/api/files.md
      - docs/api/rules.md
      - docs/api/rulekit.md
      - docs/api/languages.md
      - docs/api/learning.md
      - docs/api/learners.md
      - docs/api/fitting.md
      - docs/api/experiments.md
      - docs/api/plots.md
      - docs/api/app.md
      - docs/api/theory.md
      - docs/api/errors.md

theme:
  font: false # which would come from another host
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - search.highlight
    - toc.follow
  palette:
    - scheme: default

extra_css:
  - docs/website/style.css

validation:
  invalid_links: true
  invalid_link_anchors: true

markdown_extensions:
  - tables
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } } # as GitHub's
  - pymdownx.highlight:
      default_lang: text
      pygments_lang_class: true
  - pymdownx.superfences
  - pymdownx.arithmatex:
      generic: true
      inline_syntax: [dollar]
      block_syntax: [dollar]
  - formulas:Formulas # in docs/website

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [docs/website/declarations.py]
            docstring_options:
              warn_missing_types: false
            docstring_section_style: list
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_labels: false
            show_symbol_type_heading: true
            separate_signature: true
            show_signature_annotations: true
            signature_crossrefs: true
            merge_init_into_class: true
            line_length: 80
            heading_level: 3
            # A page lists the methods that are public, since a class also has others. Where some
            # are inherited, it also needs `inherited_members: true`.
            members: false
            members_order: source
            group_by_category: false
