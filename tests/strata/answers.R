# What aov and emmeans answer to the cases that designs.py writes, one JSON object to a line.
#
#   Rscript answers.R CASES ANSWERS

suppressMessages({library(emmeans); library(jsonlite)})
options(useFancyQuotes = FALSE, warn = -1, contrasts = c("contr.sum", "contr.poly"))
files <- commandArgs(TRUE)

answer <- function(case) {
  d <- as.data.frame(case$data)
  for (name in setdiff(names(d), c("y", "age"))) d[[name]] <- factor(d[[name]])
  # emmeans' means by strata are right only if every column is centred.
  if (!is.null(d$age)) d$age <- d$age - mean(d$age)
  model <- eval(bquote(aov(.(as.formula(case$formula)), data = .(d))))
  tables <- summary(model)
  rows <- do.call(rbind, lapply(names(tables), function(name) {
    one <- tables[[name]][[1]]
    cbind(one[["Df"]], one[["Sum Sq"]], one[["F value"]] %||% NA, one[["Pr(>F)"]] %||% NA)
  }))
  numbers <- function(grid) unname(as.matrix(summary(grid)[c(grid@misc$estName, "SE", "df")]))
  family <- function(of, by = NULL) {
    means <- emmeans(model, of, by = by)
    list(of = of, by = by, means = numbers(means), pairs = numbers(pairs(means, adjust = "none")))
  }
  # The part of b that is linear, quadratic and so on, at each level of a or over them all.
  trend <- function(by = NULL) {
    basis <- as.data.frame(unclass(poly(as.numeric(levels(d$b)), 2)))
    found <- summary(contrast(emmeans(model, "b", by = by), as.list(basis)))
    list(by = by, tests = cbind((found$estimate / found$SE)^2, ifelse(is.na(found$df), NA, found$p.value)))
  }
  has_a <- "a" %in% names(d)
  list(
    text = trimws(paste(capture.output(print(tables)), collapse = "\n"), whitespace = "\n"),
    anova = rows,
    families = c(list(family("b")), if (has_a) list(family("a"), family("a", "b"), family("b", "a"))),
    trends = c(list(trend()), if (has_a) list(trend("a")))
  )
}

writeLines(vapply(readLines(files[1]), function(line) {
  found <- suppressMessages(answer(fromJSON(line)))
  toJSON(found, digits = I(13), na = "null", null = "null", auto_unbox = TRUE)
}, ""), files[2])
