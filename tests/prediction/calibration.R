# Calibrations from the textbook formulas, with base R alone.
#
#   Rscript calibration.R > calibration.csv
#
# The standards are made up, and are typed again in test_calibration.py.

x <- rep(c(0.5, 1, 2, 4, 6, 9), each = 2)
y <- c(1.9, 2.2, 3.4, 3.1, 6.0, 6.5, 11.1, 11.9, 17.2, 15.8, 22.6, 24.3)
w <- 1 / (0.1 + 0.05 * x)^2
root <- function(f, low, high) uniroot(f, c(low, high), tol = 1e-14)$root

# `f` is the curve, `gradient` its derivatives by the coefficients, and `slope` that by x.
answer <- function(case, fit, f, gradient, slope, weight = function(x0) 1, scale = identity) {
  s <- sigma(fit)
  t <- qt(0.975, df.residual(fit))
  do.call(rbind, Map(function(reading, m) {
    x0 <- root(function(x) f(x) - scale(reading), 0.01, 12)
    spread <- function(x) sqrt(s^2 / (m * weight(x0)) + c(gradient(x) %*% vcov(fit) %*% gradient(x)))
    gap <- function(x) abs(f(x) - scale(reading)) - t * spread(x)
    lwr <- root(gap, if (case == "exponential") -20 else 1e-6, x0)
    data.frame(case, y = reading, m, x = x0, se = spread(x0) / abs(slope(x0)), lwr, upr = root(gap, x0, 20))
  }, c(7, 18), c(1, 3)))
}
line <- function(case, fit, ...) {
  b <- coef(fit)
  answer(case, fit, function(x) b[1] + b[2] * x, function(x) c(1, x), function(x) b[2], ...)
}
quadratic <- lm(y ~ x + I(x^2)); q <- coef(quadratic)
logs <- lm(log(y) ~ log(x)); l <- coef(logs)
tight <- nls.control(tol = 1e-8, maxiter = 500)
power <- nls(y ~ a * x^b, start = list(a = 3, b = 1), control = tight); p <- coef(power)
origin <- lm(y ~ 0 + x)
found <- rbind(
  line("line", lm(y ~ x)),
  line("by x", lm(y ~ x, weights = 1 / x^2), function(x0) 1 / x0^2),
  line("by column", lm(y ~ x, weights = w), function(x0) 1 / approx(x, 1 / w, x0, ties = mean)$y),
  line("exponential", lm(log(y) ~ x), scale = log),
  answer("origin", origin, function(x) coef(origin) * x, identity, function(x) coef(origin)),
  answer("quadratic", quadratic, function(x) sum(q * x^(0:2)), function(x) x^(0:2), function(x) q[2] + 2 * q[3] * x),
  answer("power", logs, function(x) l[1] + l[2] * log(x), function(x) c(1, log(x)), function(x) l[2] / x, scale = log),
  answer("nls", power, function(x) p[1] * x^p[2], function(x) x^p[2] * c(1, p[1] * log(x)), function(x) prod(p) * x^(p[2] - 1))
)
write.csv(found, stdout(), row.names = FALSE)
