site_name: twentyone
site_description: Exact answers for games that race to a total
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
extra_css: [style.css]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      custom_templates: docs/templates
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options:
              warn_missing_types: false
              # It cannot see the fields of a named tuple. tests/test_docs.py checks the parameters.
              warn_unknown_params: false
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_overloads: false
            show_source: false
nav:
  - Start: [index.md, tutorial.md, building.md]
  - Races: [new21.md, dice.md, notation.md, boards.md]
  - Many races at once: [sweeps.md, containers.md, recipes.md]
  - Other games: [own-rules.md, rivals.md, blackjack.md, game21.md]
  - Reference: [cli.md, api.md, limits.md, accuracy.md, speed.md]
  - Internals: [new21-method.md, architecture.md]
