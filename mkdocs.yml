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
  - Fit a model:
      - Reading files: reading-files.md
      - Formulas: formulas.md
      - Curves: curves.md
      - Large data: large-data.md
  - Test and check it:
      - Tests and selection: inference.md
      - Checking a model: diagnostics.md
  - Analyse an experiment:
      - Means and slopes: means.md
      - Doses and split plots: experiments.md
  - Predict:
      - Prediction, calibration and validation: prediction.md
      - Saved models: saved-models.md
  - Show the result:
      - Explaining: explaining.md
      - Plots: plots.md
      - A paper's table: tables.md
      - Reports: reports.md
  - Study or teach:
      - Exercises: exercises.md
      - Homework: homework.md
  - Look up:
      - Reference: reference.md
      - File formats and reading rules: file-formats.md
      - The rules of check(): check-rules.md
      - Methods: methods.md
      - Accuracy and speed: accuracy-and-speed.md
      - Architecture: architecture.md
