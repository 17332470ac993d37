# R's answers to the exercises of test_exercises.py: Rscript exercises.R > exercises.json
# An exercise that gives only sums is fitted to points that have exactly those sums.

with_moments <- function(n, means, sxx, sxy, syy) {
  covariance <- matrix(c(sxx, sxy, sxy, syy), 2) / (n - 1)
  setNames(data.frame(MASS::mvrnorm(n, means, covariance, empirical = TRUE)), c("x", "y"))
}
with_sums <- function(n, x, y, xx, xy, yy) {
  with_moments(n, c(x, y) / n, xx - x^2 / n, xy - x * y / n, yy - y^2 / n)
}

# `multiples` and `null` are the hypothesis, and `back` takes a prediction to the scale of y.
answer <- function(formula, data, at, multiples, null, side, level, back = identity) {
  m <- lm(formula, data)
  df <- df.residual(m)
  one <- multcomp::glht(m, rbind(multiples), rhs = null, alternative = side)
  estimate <- unname(coef(one))
  se <- sqrt(vcov(one)[1])
  t <- (estimate - null) / se
  critical <- qt(1 - (1 - level) / (1 + (side == "two.sided")), df)
  interval <- function(kind) back(predict(m, at, interval = kind, level = level)[2:3])
  r <- if (length(coef(m)) == 2) cor.test(m$model[[1]], m$model[[2]])
  f <- summary(m)$fstatistic
  list(
    coef = coef(m), se = sqrt(diag(vcov(m))), sigma = sigma(m), r_squared = summary(m)$r.squared,
    f = f[[1]], f_critical = qf(level, f[[2]], f[[3]]), confint = c(t(confint(m, level = level))),
    estimate = estimate, test_se = se, t = t, critical = critical,
    p = switch(side, less = pt(t, df), greater = pt(-t, df), 2 * pt(-abs(t), df)),
    fit = back(predict(m, at)), mean = interval("confidence"), new = interval("prediction"),
    r = r$estimate, r_t = r$statistic
  )
}

set.seed(1)
at <- function(...) data.frame(...)
answers <- list(
  raw_sums = answer(y ~ x, with_sums(14, 43, 572, 157.42, 1697.8, 23530), at(x = 3.7),
                    0:1, -2, "less", 0.95),
  more_sums = answer(y ~ x, with_sums(10, 14.2, 49.6, 26.3, 91.73, 333.86), at(x = 2),
                     0:1, 0, "two.sided", 0.95),
  centred_sums = answer(y ~ x, with_moments(12, c(6.5, 41.25), 143, -286.4, 702.3), at(x = 10),
                        1:0, 50, "greater", 0.9),
  deviations = answer(y ~ x, with_moments(30, c(170, 68), 29 * 81, 29 * 0.6 * 99, 29 * 121),
                      at(x = 182), 0:1, 1, "two.sided", 0.99),
  two_lists = answer(y ~ x, at(x = 1:4, y = c(1, 3, 7, 10)), at(x = 2.5), 0:1, 0, "greater", 0.95),
  pasted = answer(y ~ x, at(x = c(35.6, 59, 25.2, 22.5, 25.41), y = c(12.7, 29.4, 8.6, 8.3, 12.4)),
                  at(x = 40), 0:1, 0.5, "two.sided", 0.95),
  two_rows = answer(y ~ x, at(x = c(2, 3, 5, 6, 8, 9), y = c(4.5, 5, 6.5, 6, 8.5, 9)), at(x = 7),
                    0:1, 0.5, "greater", 0.95),
  years = answer(y ~ x, at(x = 2015:2021, y = c(112, 118, 121, 131, 133, 142, 144)), at(x = 2023),
                 0:1, 6, "less", 0.95),
  growth = answer(log(y) ~ x, at(x = 0:5, y = c(32, 47, 65, 92, 132, 190)), at(x = 3.5),
                  0:1, 0.35, "two.sided", 0.95, exp),
  two_predictors = answer(y ~ a + b, at(y = c(21, 26, 27, 34, 33, 41, 40, 48),
                                        a = c(1, 2, 2, 4, 3, 5, 5, 7), b = c(3, 2, 5, 3, 7, 6, 4, 6)),
                          at(a = 4, b = 5), c(0, 1, -1), 0, "greater", 0.95)
)
cat(jsonlite::toJSON(lapply(answers, lapply, unname), digits = I(13), auto_unbox = TRUE, null = "null"), "\n")
