# Writes answers.json: seeded data, and what R's nls and lm make of it.
#   Rscript tests/curves/answers.R > tests/curves/answers.json
library(jsonlite)
set.seed(2024)

shapes <- list(power = y ~ b0 * x^b1, exponential = y ~ b0 * exp(b1 * x))
noisy <- function(x, mean, sd, w = rep(1, length(x))) {
  data.frame(x = x, y = round(mean + rnorm(length(x), sd = sd), 5), w = w)
}
predicted <- function(model, new, interval) unname(predict(model, new, interval = interval))

by_nls <- function(form, d, start, new) {
  control <- nls.control(tol = 1e-7, maxiter = 500, minFactor = 1e-12, nDcentral = TRUE)
  m <- nls(shapes[[form]], d, start = start, weights = w, control = control)
  # The profile's own refits do not reach so tight a tolerance.
  loose <- nls(shapes[[form]], d, start = as.list(coef(m)), weights = w)
  ends <- suppressMessages(confint(profile(loose, delta.t = 0.2)))
  list(
    form = form, method = "nls", data = d, new = new, table = unname(coef(summary(m))),
    vcov = unname(vcov(m)), sigma = sigma(m), df = df.residual(m), aic = AIC(m),
    fitted = as.vector(fitted(m)), confint = unname(ends),
    fit = as.vector(predict(m, data.frame(x = new)))
  )
}

by_lm <- function(form, d, new) {
  formula <- switch(form,
    linear = y ~ x, power = log(y) ~ log(x), exponential = log(y) ~ x,
    polynomial = y ~ x + I(x^2) + I(x^3)
  )
  m <- lm(formula, d, weights = w)
  at <- data.frame(x = new)
  list(
    form = form, data = d, new = new, table = unname(coef(summary(m))), sigma = sigma(m),
    r_squared = summary(m)$r.squared, aic = AIC(m), fitted = unname(fitted(m)),
    confint = unname(confint(m)), f = head(anova(m)[["F value"]], -1),
    confidence = predicted(m, at, "confidence"),
    prediction = suppressWarnings(predicted(m, at, "prediction"))
  )
}

x <- round(runif(24, 0.5, 12), 3)
w <- round(runif(24, 0.2, 4), 2)
wide <- round(exp(seq(-6, 9, length.out = 24)), 6)
start <- function(b0, b1) list(b0 = b0, b1 = b1)
nls_answers <- list(
  growth = by_nls("exponential", noisy(x, 3 * exp(0.3 * x), 2), start(3, 0.3), c(2, 7.5)),
  decay_through_zero = by_nls("exponential", noisy(x, 20 * exp(-0.6 * x), 0.7), start(20, -0.6), 2:3),
  negative_y = by_nls("exponential", noisy(x - 6, -4 * exp(0.2 * (x - 6)), 1), start(-4, 0.2), -1:0),
  nearly_flat = by_nls("exponential", noisy(x, 10, 1), start(10, 0.01), 2:3),
  weighted_growth = by_nls("exponential", noisy(x, exp(0.25 * x), 1 / sqrt(w), w), start(1, 0.25), 2:3),
  allometry = by_nls("power", noisy(x, 2 * x^1.5, 3), start(2, 1.5), c(2, 7.5)),
  inverse = by_nls("power", noisy(x, 9 / x, 0.5, w), start(9, -1), 2:3),
  zero_x = by_nls("power", noisy(0:19, 4 * sqrt(0:19), 1), start(4, 0.5), c(0, 4)),
  six_decades = by_nls("power", noisy(wide, 5 * wide^0.4, 2), start(5, 0.4), c(0.5, 900))
)
positive <- noisy(x, 0, 0.2, w)
positive$y <- round(2 * x^0.8 * exp(positive$y), 5)
forms <- c("linear", "power", "exponential", "polynomial")
lm_answers <- sapply(forms, by_lm, d = positive, new = c(2, 7.5), simplify = FALSE)

cat(toJSON(
  list(made_by = R.version.string, nls = nls_answers, lm = lm_answers),
  digits = I(15), auto_unbox = TRUE, dataframe = "columns"
), "\n", sep = "")
