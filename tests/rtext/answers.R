# Random numbers of awkward sizes, and what R prints for them: one JSON object a line, holding a
# function of reta.tables.rtext, its arguments and the text. answers.jsonl was made in R 4.5 by
#
#   LANG=C.UTF-8 Rscript answers.R answers.jsonl 18 1     # file, cases of each kind, seed
#
# and then lost one case, the table with a standard error of 4.11555e-06, which is a decimal tie.

suppressMessages({ library(car); library(lmtest); library(jsonlite) })
options(width = 80, useFancyQuotes = FALSE, warn = -1)
arguments <- commandArgs(TRUE)
out <- file(arguments[1], "w", encoding = "UTF-8")
set.seed(as.integer(arguments[3]))

# Writing cases ------------------------------------------------------------------------------------

exact <- function(x) vapply(as.double(x), function(v) {
  if (is.na(v)) return("NaN")
  if (is.infinite(v)) return(if (v > 0) "Infinity" else "-Infinity")
  short <- sprintf("%.15g", v)
  if (parse_json(short) == v) short else sprintf("%.17g", v)
}, "")
number <- function(x) structure(exact(x), class = "json")
numbers <- function(x) structure(paste0("[", paste(exact(x), collapse = ","), "]"), class = "json")
texts <- function(x) I(as.character(x))
shown <- function(x, ...) capture.output(print(x, ...))
joined <- function(lines) gsub("^\n+|\n+$", "", paste(lines, collapse = "\n"))
record <- function(.name, .text, ...) {
  case <- list(name = .name, arguments = Filter(Negate(is.null), list(...)), text = .text)
  writeLines(toJSON(case, auto_unbox = TRUE, json_verbatim = TRUE), out)
}

# Random inputs ------------------------------------------------------------------------------------

pick <- function(x) x[[sample.int(length(x), 1)]]
chance <- function(p) runif(1) < p
size <- function() pick(list(0, 0, pick(-6:6), pick(-6:6), pick(-25:25), pick(-300:295)))
awkward <- function(n, special = c(0, NA, Inf, -Inf), centre = size()) {
  spread <- pick(c(0, 0, 1, 2, 5))
  style <- pick(c(1:5, 0, 0, 0))
  x <- vapply(seq_len(n), function(i) {
    k <- pick(1:8)
    mantissa <- switch(if (style) style else pick(1:5),
      sprintf("%.14f", runif(1, 1, 10)),
      sprintf("%.*f", k - 1L, runif(1, 1, 10)),
      sprintf("%.*f5", k, runif(1, 1, 9.9)),
      paste0("9.", strrep("9", k - 1), pick(c(4, 5, 6, 49, 51))),
      paste0(pick(1:9), ".", strrep("0", k - 1), pick(c(0, 4, 5, 6))))
    as.double(paste0(mantissa, "e", centre + pick(-spread:spread)))
  }, 0)
  if (chance(0.6)) x <- x * sample(c(-1, 1), n, TRUE)
  if (n && length(special) && chance(0.3)) x[pick(seq_len(n))] <- pick(special)
  x
}
probabilities <- function(n, special = NA) {
  edges <- c(0, 1, 0.1, 0.05, 0.01, 0.001, 1e-4, 2^-52, 2e-16, 0.00099996, 0.000099996, special)
  power <- pick(c(1, 1, 3, 10, 40))
  vapply(seq_len(n), function(i) pick(list(
    runif(1)^power, runif(1)^power, signif(runif(1)^power, pick(1:5)), pick(edges))), 0)
}
labels <- function(n) {
  alphabet <- pick(list(letters, letters, c(letters, "ç", "ã", "É", "e\u0301", " ", "(", "\""),
    c("a", "中", "文", "ｗ", "β", "²", "😀", "\\", "\t", "\n", "\u00a0", "\u200b", "\u00ad", "\x01", "\u0085")))
  longest <- pick(c(2, 6, 6, 12, 12, 40, 55, 90))
  vapply(seq_len(n), function(i) paste(sample(alphabet, pick(1:longest), TRUE), collapse = ""), "")
}
sample_data <- function(n = pick(c(3:12, 30, 200, 2000))) {
  d <- data.frame(x = rnorm(n) * 10^pick(-3:3), u = runif(n), g = factor(rep_len(1:3, n)))
  d$z <- 2 * d$x
  d$y <- (d$x * pick(c(0, 1, 1)) + d$u * pick(0:3) + rnorm(n) * 10^pick(-4:1)) * 10^pick(-6:6)
  if (chance(0.3)) d$y <- signif(d$y, 2)
  if (chance(0.03)) d$y <- 0
  d
}
formulas <- c(y ~ x, y ~ x + u, y ~ x * g, y ~ x + z + u, y ~ 0 + g + u, y ~ 1, y ~ 0, y ~ g * u + x)
sample_model <- function(d = sample_data()) do.call("lm", list(pick(formulas), quote(d)))

# One case of each kind ----------------------------------------------------------------------------

record_summary <- function(s) {
  table <- matrix(NA, length(s$aliased), 4)
  table[!s$aliased, ] <- s$coefficients
  few <- s$df[2] <= 5
  f <- if (is.null(s$fstatistic)) c(NA, 0, 0) else s$fstatistic
  record("summary_text", joined(shown(s)), call = joined(deparse(s$call)),
    residuals = numbers(if (few) s$residuals else quantile(s$residuals)),
    residual_labels = if (few) texts(names(s$residuals)), names = texts(names(s$aliased)),
    estimate = numbers(table[, 1]), se = numbers(table[, 2]), t = numbers(table[, 3]),
    p = numbers(table[, 4]), sigma = number(s$sigma), df_residual = s$df[2],
    r_squared = number(s$r.squared), adj_r_squared = number(s$adj.r.squared),
    f_statistic = number(f[1]), df_model = as.integer(f[2]),
    p_value = number(pf(f[1], f[2], f[3], lower.tail = FALSE)),
    weighted = length(unique(s$weights)) > 1, n_missing = length(s$na.action))
}
record_anova <- function(a) {
  attr(a, "heading") <- NULL
  record("anova_table", joined(shown(a)), row_names = texts(rownames(a)), columns = lapply(a, numbers))
}
sample_anova <- function() {
  d <- sample_data()
  m <- sample_model(d)
  tryCatch(suppressMessages(switch(pick(1:9), anova(m), anova(m, sample_model(d)),
    anova(m, sample_model(d), sample_model(d)), Anova(m), Anova(m, type = 3), drop1(m, test = "F"),
    drop1(m), add1(m, ~ . + I(u^2), test = "F"), linearHypothesis(m, "u = 1"))),
    error = function(e) sample_anova())
}
record_test <- function(h) {
  lines <- shown(h)
  alternative <- sub("^alternative hypothesis: ", "", grep("^alternative", lines, value = TRUE))
  each <- function(x) if (length(x)) lapply(as.list(x), number) else setNames(list(), character())
  record("htest", joined(lines), method = h$method, data_name = h$data.name,
    statistics = each(h$statistic), parameters = each(h$parameter), p_value = number(h$p.value),
    alternative = if (length(alternative)) alternative, estimates = each(h$estimate),
    interval = if (length(h$conf.int)) numbers(h$conf.int),
    level = if (length(h$conf.int)) number(attr(h$conf.int, "conf.level")))
}

kinds <- list(
  numbers = function() {
    x <- awkward(pick(1:5)); digits <- pick(c(1:10, 4, 5, 7))
    record("format_numbers", texts(format(x, digits = digits)), values = numbers(x), digits = digits)
  },
  tie = function() {
    digits <- pick(c(4L, 5L, 7L))
    x <- as.double(sprintf("%.*f%d5e%d", digits - 2L, runif(1, 1, 10), pick(c(0, 9)), size()))
    record("format_number", format(x, digits = digits), value = number(x), digits = digits)
  },
  p_values = function() {
    p <- probabilities(pick(1:5)); digits <- pick(1:7)
    record("format_pvalues", texts(format.pval(p, digits)), values = numbers(p), digits = digits)
  },
  vector = function() {
    n <- pick(1:9); x <- setNames(awkward(n), labels(n)); digits <- pick(c(4, 7))
    record("named_vector", joined(shown(x, digits = digits)), names = texts(names(x)),
      values = numbers(x), digits = digits)
  },
  matrix = function() {
    n <- pick(1:3); k <- pick(1:7)
    x <- matrix(replicate(k, awkward(n)), n, dimnames = list(labels(n), labels(k)))
    record("matrix", joined(shown(x)), row_names = texts(rownames(x)),
      column_names = texts(colnames(x)), rows = lapply(seq_len(n), function(i) numbers(x[i, ])))
  },
  model = function() {
    m <- sample_model(); n <- pick(0:8)
    m$coefficients <- setNames(awkward(n), labels(n))
    record("model_text", joined(shown(m)), call = joined(deparse(m$call)),
      names = texts(names(coef(m))), coefficients = numbers(coef(m)))
  },
  fitted_summary = function() {
    d <- sample_data()
    if (nrow(d) > 3) d$y[seq_len(pick(c(0, 0, 1, 2)))] <- NA
    d$w <- if (chance(0.3)) c(sample(0:3, nrow(d) - 1, TRUE), 1) else 2
    record_summary(summary(do.call("lm", list(pick(formulas), quote(d), weights = quote(w)))))
  },
  invented_summary = function() {
    s <- summary(lm(y ~ x, sample_data(9))); n <- pick(1:4); centre <- size()
    s$aliased <- setNames(c(FALSE, runif(n - 1) < 0.15), labels(n)); k <- sum(!s$aliased)
    s$coefficients <- matrix(c(awkward(k, 0, centre),
      abs(awkward(k, c(0, NaN, Inf), pick(c(centre, centre, size())))),
      awkward(k, c(0, NaN, Inf, -Inf)), probabilities(k, NaN)), k,
      dimnames = list(names(which(!s$aliased)), colnames(s$coefficients)))
    s$df <- as.integer(c(k, pick(c(0, 1, 5, 6, 154, 99999, 1e5, 123456, 1e8, 99999998)), n))
    s$residuals <- setNames(awkward(5, 0), 1:5)
    s$sigma <- abs(awkward(1, c(0, NaN, Inf)))
    s$r.squared <- probabilities(1, NaN); s$adj.r.squared <- awkward(1, c(0, 1, NaN, -Inf), -1)
    s$fstatistic <- c(value = abs(awkward(1, c(0, NaN, Inf))), numdf = pick(c(1, 12, 9999)), dendf = s$df[2])
    s$na.action <- if (chance(0.05)) structure(seq_len(1e5), class = "omit")
    record_summary(s)
  },
  coeftest = function() {
    m <- lm(y ~ x + u, sample_data(pick(c(5, 30))))
    x <- coeftest(m)
    if (chance(0.7)) x[] <- c(awkward(3, 0), abs(awkward(3, c(0, NaN))), awkward(3, NaN), probabilities(3, NaN))
    record("coefficient_table", joined(shown(x)[-(1:3)]), names = texts(rownames(x)),
      estimate = numbers(x[, 1]), se = numbers(x[, 2]), t = numbers(x[, 3]), p = numbers(x[, 4]), digits = 5)
  },
  fitted_anova = function() record_anova(sample_anova()),
  invented_anova = function() {
    a <- sample_anova()
    for (column in names(a)) {
      filled <- !is.na(a[[column]]) & a[[column]] != 0; n <- sum(filled)
      a[[column]][filled] <- if (startsWith(column, "Pr(")) probabilities(n, 1)
        else if (endsWith(column, "Df")) sample(c(1, 2, 26, 1e5, 123456, 99999998), n, TRUE)
        else awkward(n, NULL)
    }
    rownames(a) <- ifelse(rownames(a) == "Residuals", "Residuals", make.unique(labels(nrow(a))))
    record_anova(a)
  },
  test = function() {
    d <- sample_data(pick(c(8, 30, 200))); d$y <- d$y + rnorm(nrow(d)); m <- lm(y ~ x + u, d)
    h <- switch(pick(1:6), cor.test(d$x, d$y, conf.level = pick(c(0.9, 0.95, 0.999))),
      cor.test(d$x, d$y, method = "spearman"), shapiro.test(d$y), bptest(m), dwtest(m), resettest(m))
    if (chance(0.05)) h <- cor.test(d$x, pick(list(d$x, 0 * d$x)))
    else if (chance(0.5)) {
      h$statistic[] <- awkward(1, c(0, NaN, Inf)); h$p.value <- probabilities(1, NaN)
      if (length(h$parameter)) h$parameter[] <- pick(c(1, 1e5, 123456, 99999998))
    }
    record_test(h)
  }
)

for (kind in kinds) for (i in seq_len(as.integer(arguments[2]))) kind()
close(out)
