# R's answers to the cases that trials.py writes, one JSON object to a line.
#
#   Rscript answers.R CASES ANSWERS

suppressMessages({library(emmeans); library(sandwich); library(jsonlite)})
options(warn = -1)
files <- commandArgs(TRUE)

answer <- function(case) {
  d <- as.data.frame(case$data)
  d$own <- 1
  fitted <- function(terms) {
    eval(bquote(lm(.(as.formula(paste("y ~", case$others, "+", terms))), .(d), weights = w)))
  }
  covariance <- function(model) if (is.null(case$vcov)) vcov(model) else vcovHC(model, case$vcov)
  crossed <- function(terms) if (is.null(case$by)) terms else sprintf("g * (%s)", terms)
  full <- fitted(crossed("factor(dose)"))

  # A part is what one more power adds, in one group, while the other keeps a mean for each dose.
  trend <- function(level) {
    if (!is.null(level)) d$own <<- as.numeric(d$g == level)
    d$cell <<- factor(ifelse(d$own == 1, "own", d$dose))
    base <- if (is.null(level)) "1" else "cell"
    u <- (d$dose - mean(d$dose)) / sd(d$dose)
    for (k in 1:3) d[[paste0("p", k)]] <<- d$own * u^k
    upto <- function(k) fitted(paste(c(base, sprintf("p%d", seq_len(k))), collapse = " + "))
    parts <- do.call(anova, c(lapply(0:case$degree, upto), list(full)))[-1, ]
    parts <- parts[parts$Df > 0, ]
    at <- if (is.null(level)) list() else list(g = level)
    means <- emmeans(full, "dose", at = at, vcov. = covariance(full))
    # The same parts as contrasts of the means, which a robust covariance can test.
    doses <- summary(means)$dose
    root <- solve(t(chol(vcov(emmeans(full, "dose", at = at)))))
    basis <- outer(as.vector(scale(doses)), 0:case$degree, "^")
    contrasts <- t(qr.Q(qr(root %*% basis), complete = TRUE)) %*% root
    spans <- unname(split(2:length(doses), pmin(2:length(doses), case$degree + 2)))
    f <- if (is.null(case$vcov)) parts$F else sapply(spans, function(rows) {
      L <- contrasts[rows, , drop = FALSE]
      value <- L %*% predict(means)
      drop(t(value) %*% solve(L %*% vcov(means) %*% t(L), value)) / length(rows)
    })
    sums <- parts$`Sum of Sq`
    list(
      parts = unname(cbind(parts$Df, sums, f, pf(f, parts$Df, full$df.residual, lower.tail = FALSE))),
      means = cbind(predict(means), summary(means)$SE),
      fit = drop(basis %*% qr.coef(qr(root %*% basis), root %*% predict(means))),
      r_squared = sum(sums[seq_len(case$degree)]) / sum(sums)
    )
  }

  # Fieller's limits are the doses at which the slope's t statistic is at its critical value.
  optimum <- function(level) {
    model <- fitted(crossed("dose + I(dose^2)"))
    row <- function(term) {
      wanted <- c(term, if (identical(level, "q")) paste0("gq:", term))
      as.numeric(names(coef(model)) %in% wanted)
    }
    L <- rbind(row("dose"), 2 * row("I(dose^2)"))
    b <- drop(L %*% coef(model))
    V <- L %*% covariance(model) %*% t(L)
    M <- outer(b, b) - qt(0.975, model$df.residual)^2 * V
    turn <- -b[1] / b[2]
    ends <- if (M[2, 2] > 0) sort(Re(polyroot(c(M[1, 1], 2 * M[1, 2], M[2, 2])))) else c(NA, NA)
    at <- c(list(dose = turn), if (!is.null(level)) list(g = level))
    fit <- predict(emmeans(model, "dose", at = at))
    se <- sqrt(drop(c(1, turn) %*% V %*% c(1, turn))) / abs(b[2])
    list(numbers = c(turn, ends, fit, se), kind = if (b[2] < 0) "maximum" else "minimum")
  }

  levels <- if (is.null(case$by)) list(NULL) else list("p", "q")
  list(trends = lapply(levels, trend), optima = lapply(levels, optimum))
}

writeLines(vapply(readLines(files[1]), function(line) {
  found <- suppressMessages(answer(fromJSON(line)))
  toJSON(found, digits = I(13), na = "null", null = "null", auto_unbox = TRUE)
}, ""), files[2])
