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
      - In the browser: app.md
      - Tutorial: tutorial.md
      - Tutorial em português: tutorial-pt.md
      - Coming from R: coming-from-r.md
  - Fit:
      - Reading files: reading-files.md
      - File formats: file-formats.md
      - Formulas: formulas.md
      - Curves: curves.md
      - Large data: large-data.md
  - Analyse:
      - Tests and selection: inference.md
      - Diagnostics: diagnostics.md
      - Means and slopes: means.md
      - Doses and split plots: experiments.md
      - Prediction, calibration and validation: prediction.md
  - Show:
      - Explaining: explaining.md
      - Plots: plots.md
      - A paper's table: tables.md
      - Reports: reports.md
      - Saved models: saved-models.md
  - Teach:
      - Exercises: exercises.md
      - Homework: homework.md
  - Look up:
      - Reference: reference.md
      - Accuracy and speed: accuracy-and-speed.md
      - Architecture: architecture.md
