# Records what R draws, for test_against_r.py. From this folder: Rscript answers.R
library(jsonlite)
set.seed(5)

shapes <- list(
  noisy = function(n) { x <- runif(n); list(x = x, y = sin(6 * x) + rnorm(n, sd = 0.3)) },
  tied = function(n) { x <- sample(1:5, n, TRUE); list(x = x, y = x + rt(n, 2)) },
  skewed = function(n) { x <- exp(rnorm(n, sd = 3)); list(x = x, y = rcauchy(n)) },
  lopsided = function(n) list(x = c(rep(8, n - 1), 19), y = rnorm(n))
)
smooths <- list()
for (name in names(shapes)) for (n in c(7, 12, 30, 150)) {
  points <- lapply(shapes[[name]](n), signif, 4)
  smooths[[paste(name, n)]] <- c(points, list(smooth = lowess(points$x, points$y)$y))
}

data <- data.frame(x = round(runif(24, 1, 9), 2), z = round(rnorm(24), 2), g = c("a", "b", "c"))
data$y <- round(2 + data$x^1.3 + data$z + rt(24, 3), 2)
data$w <- c(0, rep(1:3, length.out = 23))
data$m <- replace(data$x, c(4, 11), NA)
data$lone <- c(rep(0, 23), 1)

drawn <- function(formula, weighted = FALSE, rows = 24) {
  own <- data[seq_len(rows), ]
  model <- if (weighted) lm(as.formula(formula), own, weights = w) else lm(as.formula(formula), own)
  panels <- lapply(1:6, function(which) {
    seen <- list()
    file <- tempfile()
    pdf(file, compress = FALSE, useKerning = FALSE)
    suppressWarnings(plot(model, which, labels.id = paste0("row", names(fitted(model))),
      panel = function(x, y, ...) seen <<- list(x = unname(x), y = unname(y))))
    if (which == 2) seen <- lapply(qqnorm(rstandard(model), plot.it = FALSE), unname)
    dev.off()
    page <- readLines(file, warn = FALSE)
    labels <- regmatches(page, regexpr("(?<=row)[0-9]+", page, perl = TRUE, useBytes = TRUE))
    c(seen, list(labelled = as.integer(labels)))
  })
  list(formula = formula, weighted = weighted, rows = rows, panels = panels)
}
models <- list(
  drawn("y ~ x"), drawn("y ~ x", rows = 9), drawn("y ~ x + z + g", TRUE), drawn("y ~ m + offset(z)"),
  drawn("y ~ x + lone"), drawn("y ~ 0 + x")
)

histograms <- lapply(list(data$y, data$z, data$x, 1:10, c(0.1, 0.2, 0.3, 0.3, 0.7)), function(values)
  c(list(values = values), hist(values, plot = FALSE)[c("breaks", "counts")]))

answers <- list(data = as.list(data), smooths = smooths, models = models, histograms = histograms)
write_json(answers, "answers.json", digits = I(10), auto_unbox = TRUE, na = "null")
