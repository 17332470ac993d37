# R's answers to the cases that cases.py writes, one JSON object to a line.
#
#   Rscript answers.R FOLDER
#
# FOLDER holds cases.jsonl and the data, and receives answers.jsonl. The committed answers come from
# R 4.5 with car, sandwich and lmtest: `python tests/inference/cases.py` makes them again.

suppressMessages({library(car); library(sandwich); library(lmtest); library(jsonlite)})
options(useFancyQuotes = FALSE, warn = -1)
folder <- commandArgs(TRUE)[1]

text_of <- function(x) trimws(paste(capture.output(print(x)), collapse = "\n"), whitespace = "\n")
answer <- function(x, numbers = as.matrix(x)) list(text = text_of(x), numbers = unname(numbers))
or_refusal <- function(value) tryCatch(suppressMessages(value), error = function(e) "refused")
one_line <- function(formula) gsub(" +", " ", paste(deparse(formula), collapse = ""))

# `rows` goes into the data, so that step() finds it again when it refits.
fitted_model <- function(case, formula, rows = TRUE, contrasts = NULL, data = d) {
  data$rows <- rows & if (is.null(case$subset)) TRUE else eval(str2lang(case$subset), data)
  call <- call("lm", as.formula(formula), data = quote(data), subset = quote(rows))
  if (!is.null(case$weights)) call$weights <- as.name(case$weights)
  kind <- if (is.null(contrasts)) case$contrasts else contrasts
  options(contrasts = c(paste0("contr.", if (is.null(kind)) "treatment" else kind), "contr.poly"))
  model <- eval(call)
  environment(model$terms) <- environment()
  model
}
complete_in <- function(...) {
  used <- unlist(lapply(c(...), function(formula) all.vars(as.formula(formula))))
  complete.cases(d[setdiff(used, ".")])
}

robust <- function(model, errors, hypotheses) {
  df <- df.residual(model)
  if (!is.null(errors$cluster)) {
    groups <- d[rownames(model.frame(model)), errors$cluster, drop = FALSE]
    covariance <- vcovCL(model, groups, type = errors$vcov)
    df <- min(sapply(groups, function(g) length(unique(g)))) - 1
  } else if (errors$vcov == "NW") {
    lag <- if (is.null(errors$lags)) floor(4 * (nobs(model) / 100)^(2 / 9)) else errors$lags
    covariance <- NeweyWest(model, lag = lag, prewhite = FALSE)
  } else {
    if (errors$vcov %in% c("HC2", "HC3") && max(hatvalues(model)) > 1 - 1e-9) return("leverage")
    covariance <- vcovHC(model, errors$vcov)
  }
  b <- na.omit(coef(model))
  tested <- names(b) != "(Intercept)"
  block <- covariance[tested, tested, drop = FALSE]
  classical <- vcov(model, complete = FALSE)
  if (any(abs(diag(covariance) / diag(classical)) < 1e-6)) return("degenerate")
  f <- NA
  if (any(tested) && min(Re(eigen(solve(classical[tested, tested], block))$values)) > 1e-6)
    f <- linearHypothesis(model, diag(length(b))[tested, , drop = FALSE], vcov. = covariance, singular.ok = TRUE)$F[2]
  list(
    numbers = unname(coeftest(model, covariance, df = df)[names(b), , drop = FALSE]),
    f = c(f, pf(f, sum(tested), df, lower.tail = FALSE)),
    test = if (!is.na(f)) or_refusal(answer(linearHypothesis(
      model, hypotheses, vcov. = covariance, singular.ok = TRUE, error.df = df)))
  )
}

# Up to two hypotheses on the plainly named coefficients, which car reads reliably.
hypotheses_for <- function(model, choice) {
  plain <- grep("^[a-z0-9:]+$", names(na.omit(coef(model))), value = TRUE)
  if (!length(plain)) return(NULL)
  a <- plain[choice %% length(plain) + 1]
  b <- setdiff(plain, a)
  if (!length(b)) return(paste(a, "= 0.5"))
  switch(choice %% 4 + 1,
    paste(a, "=", b[1]),
    c(paste(a, "= -1"), b[length(b)]),
    sprintf("2*%s + %s = 1.25", a, b[1]),
    c(sprintf("-%s + 0.5*%s = 3", b[1], a), paste(a, "= 0")))
}

stepwise <- function(case, positive) {
  how <- case$step
  model <- fitted_model(case, case$formula, positive & complete_in(case$formula, how$scope))
  upper <- if (is.null(how$scope)) formula(model) else as.formula(how$scope)
  scope <- list(upper = upper, lower = as.formula(if (is.null(how$keep)) "~ 1" else how$keep))
  k <- if (how$criterion == "bic") log(nobs(model)) else 2
  data <- environment(model$terms)$data
  trace <- capture.output(chosen <- step(model, scope, direction = how$direction, k = k))
  list(text = trimws(paste(trace, collapse = "\n"), whitespace = "\n"),
       formula = one_line(formula(chosen)), steps = I(as.character(chosen$anova$Step)),
       numbers = unname(as.matrix(chosen$anova[-1])), coef = I(unname(coef(chosen))))
}

lack_of_fit <- function(case, model, positive) {
  columns <- unique(unlist(lapply(attr(terms(model), "term.labels"), function(t) all.vars(str2lang(t)))))
  data <- transform(d, setting = do.call(paste, d[columns]))
  offsets <- as.character(attr(terms(model), "variables"))[attr(terms(model), "offset") + 1]
  formula <- paste(deparse(formula(model)[[2]]), "~", paste(c("setting", offsets), collapse = "+"))
  test <- anova(model, fitted_model(case, formula, positive & complete_in(case$formula), "treatment", data))
  if (test$Res.Df[2] == 0 || test$Df[2] <= 0) stop("nothing to test")
  list(numbers = unlist(test[2, ], use.names = FALSE))
}

correlation <- function(case) {
  frame <- model.frame(as.formula(case$cor), d, na.action = na.pass)
  if (!is.null(case$subset)) frame <- frame[which(eval(str2lang(case$subset), d)), ]
  test <- cor.test(frame[[1]], frame[[2]], method = case$method, conf.level = case$level)
  test$data.name <- paste(names(frame)[1:2], collapse = " and ")
  if (ncol(frame) > 2) return(answer(cor(frame, use = "pairwise.complete.obs", method = case$method)))
  answer(test, c(test$estimate, test$statistic, test$p.value, test$conf.int))
}

answers_to <- function(case) {
  found <- list(cor = correlation(case))
  if (is.null(case$formula)) return(found)
  # sandwich and extractAIC count rows of weight zero, so those get the model without such rows.
  positive <- if (is.null(case$weights)) TRUE else d[[case$weights]] > 0
  model <- fitted_model(case, case$formula)
  bare <- fitted_model(case, case$formula, positive)
  hypotheses <- hypotheses_for(model, case$choice)
  found$hypotheses <- I(as.list(hypotheses))
  if (length(hypotheses)) found$test <- answer(linearHypothesis(model, hypotheses, singular.ok = TRUE))
  found$type2 <- or_refusal(answer(Anova(model, type = 2)))
  found$vif <- or_refusal(answer(vif(model)))
  found$drop1 <- answer(drop1(bare, test = "F"))
  found$errors <- lapply(case$errors, function(errors) robust(bare, errors, hypotheses))
  found$step <- stepwise(case, positive)
  found$lack_of_fit <- or_refusal(lack_of_fit(case, fitted_model(case, case$formula, positive), positive))
  rows <- complete_in(case$formula)
  found$nested <- answer(do.call("anova", lapply(case$nested, function(f) fitted_model(case, f, rows))))
  found$type3 <- or_refusal(answer(Anova(fitted_model(case, case$formula, contrasts = "sum"), type = 3)))
  found
}

lines <- sapply(readLines(file.path(folder, "cases.jsonl")), function(line) {
  case <- fromJSON(line, simplifyDataFrame = FALSE)
  d <<- read.csv(file.path(folder, paste0(case$data, ".csv")), na.strings = "")
  toJSON(answers_to(case), digits = I(13), auto_unbox = TRUE, na = "null", null = "null")
})
writeLines(lines, file.path(folder, "answers.jsonl"))
