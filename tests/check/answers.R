# R's answers for check() and boxcox(), on data made here. From this folder: Rscript answers.R
suppressMessages({library(lmtest); library(car); library(MASS); library(jsonlite)})

set.seed(20)
n <- 260
d <- data.frame(
  t = 1:n, x = runif(n, 1, 9), z = rnorm(n), u = rexp(n), w = runif(n, 0.2, 4),
  g = sample(c("a", "b", "c"), n, TRUE), h = sprintf("h%02d", sample(14, n, TRUE)),
  k = rep(1:3, length.out = n)
)
d$y <- 12 + d$x - d$z + (d$g == "b") + rnorm(n)
d$bent <- 2 + 0.3 * d$x^2 + rnorm(n, sd = 0.5)
d$fan <- 30 + d$x + rnorm(n) * d$x
d$skew <- exp(0.3 * d$x + rnorm(n, sd = 0.6))
d$wave <- 20 + 0.05 * d$t + c(arima.sim(list(ar = 0.7), n))
d$zigzag <- 20 + d$x + c(arima.sim(list(ar = -0.6), n))
d$wild <- d$y + 9 * (d$t == 7)
d$tight <- 5 + 3 * d$x + rnorm(n, sd = 0.002)
d$gappy <- replace(d$z, c(2, 11, 40, 41, 200), NA)
d$w0 <- replace(d$w, c(1, 5, 6, 90, 260), 0)
d$lone <- as.numeric(d$t == 4)
numbers <- sapply(d, is.double)
d[numbers] <- round(d[numbers], 4)
d$s <- rep(c("n", "s"), length.out = n)
d$twice <- 2 * d$x
write.csv(d, "data.csv", row.names = FALSE, quote = FALSE)

case <- function(formula, rows = n, weights = NULL, as = formula) {
  list(formula = formula, rows = rows, weights = weights, as = as)
}
cases <- c(
  lapply(c(4, 5, 6, 11, 12, 30, 75, 100, 260), function(rows) case("y ~ x", rows)),
  lapply(c(
    "y ~ x + z + g", "y ~ x * g", "y ~ x + h", "y ~ x * h", "y ~ g", "fan ~ g * s", "skew ~ g + s", "y ~ 0 + g + x",
    "y ~ 0 + x + z", "y ~ 0 + x", "y ~ k", "y ~ x + gappy", "y ~ x + lone", "bent ~ x",
    "bent ~ poly(x, 2)", "bent ~ x + I(x^2) + z", "fan ~ x", "skew ~ x + u", "log(skew) ~ x",
    "wave ~ t", "zigzag ~ x", "wild ~ x + z", "tight ~ x", "y ~ log(x) + sqrt(u)"
  ), case),
  lapply(c("wave ~ t", "zigzag ~ x", "wild ~ x + z + g", "y ~ x + h", "y ~ x + gappy", "y ~ x + lone"),
         case, rows = 60),
  # lmtest ignores offsets and miscounts aliased columns, so it is given the equivalent model.
  list(case("y ~ x + offset(z)", as = "I(y - z) ~ x"), case("y ~ x + twice + z", as = "y ~ x + z"),
       case("y ~ x + twice + z", 40, as = "y ~ x + z"),
       case("fan ~ x", weights = "w"), case("y ~ x + g", 50, "w"), case("y ~ x + h", weights = "w0"),
       case("bent ~ x + z", 70, "w0"))
)

pair <- function(test) tryCatch(unname(c(test$statistic, test$p.value)), error = function(e) c(NA, NA))
# The default of 15 leaves an exact Durbin-Watson p-value wrong in the fourth digit, or at times the first.
ITERATIONS <- 20000

# The groups that check() takes for the treatments: the cells of the model's factors.
homogeneity <- function(m, rows) {
  factors <- names(m$xlevels)
  if (!length(factors)) return(list())
  e <- weighted.residuals(m)
  cell <- interaction(rows[factors], drop = TRUE)
  kept <- cell %in% names(which(table(cell) > 1))
  e <- e[kept]; cell <- droplevels(cell[kept])
  levene <- leveneTest(e, cell)
  list(c(levene$`F value`[1], levene$`Pr(>F)`[1]), pair(bartlett.test(e, cell)))
}
lambdas <- c(-2, -0.7, 0, 0.5, 1, 2)

answer <- function(case) {
  rows <- d[seq_len(case$rows), ]
  rows$weight <- if (is.null(case$weights)) 1 else rows[[case$weights]]
  rows <- rows[rows$weight > 0, ]
  rownames(rows) <- NULL
  f <- as.formula(case$as)
  if (is.null(case$weights)) {
    m <- lm(f, rows)
    tests <- list(pair(bptest(m)), pair(dwtest(m, iterations = ITERATIONS)), pair(resettest(m)))
    loglik <- function(at) boxcox(f, data = rows, lambda = at, plotit = FALSE)$y
  } else {
    # lmtest and MASS mishandle weights, so they are given the rows scaled by their roots.
    m <- lm(f, rows, weights = weight)
    root <- sqrt(rows$weight); X <- model.matrix(m); y <- model.response(model.frame(m))
    scaled <- lm(I(root * y) ~ 0 + I(root * X))
    powers <- anova(lm(y ~ 0 + X, weights = root^2),
                    lm(y ~ 0 + X + I(fitted(m)^2) + I(fitted(m)^3), weights = root^2))
    tests <- list(pair(bptest(scaled, ~ X[, -1])), pair(dwtest(scaled, iterations = ITERATIONS)),
                  c(powers$F[2], powers$`Pr(>F)`[2]))
    loglik <- function(at) sapply(at, function(power) {
      z <- bcPower(y / exp(mean(log(y))), power)
      -length(y) / 2 * log(deviance(lm(z ~ 0 + X, weights = root^2)))
    })
  }
  # With one factor, powers of the fitted values add nothing, and lmtest prints F = 0.
  if (df.residual(m) < 3 || case$formula %in% c("y ~ g", "fan ~ g * s")) tests[[3]] <- c(NA, NA)
  far <- outlierTest(m, cutoff = Inf, n.max = 1)
  tests <- c(list(pair(shapiro.test(weighted.residuals(m)))), tests,
             list(unname(c(far$rstudent, min(far$bonf.p, 1)))), homogeneity(m, rows))
  found <- list(formula = case$formula, rows = case$rows, weights = case$weights, tests = tests)
  if (all(model.response(model.frame(m)) > 0) && !grepl("offset", case$formula)) {
    found$loglik <- loglik(lambdas)
  }
  toJSON(found, digits = 14, auto_unbox = TRUE, null = "null", na = "null")
}
writeLines(sapply(cases, answer), "answers.jsonl")
