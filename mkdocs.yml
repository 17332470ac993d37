site_name: reta
site_description: Linear regression with R's answers, in Portuguese or English
theme: readthedocs
use_directory_urls: false
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Home: index.md
  - Start:
      - Tutorial: tutorial.md
      - Tutorial em português: tutorial-pt.md
      - Coming from R: coming-from-r.md
  - Use:
      - Reading files: reading-files.md
      - Formulas: formulas.md
      - Curves: curves.md
      - Tests and selection: inference.md
      - Diagnostics: diagnostics.md
      - Plots: plots.md
      - Explaining: explaining.md
      - Reports: reports.md
      - Large data: large-data.md
  - Look up:
      - Reference: reference.md
      - Accuracy and speed: accuracy-and-speed.md
      - Architecture: architecture.md
