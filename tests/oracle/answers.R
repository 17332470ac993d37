# R's answers for the cases on standard input, one JSON object a line. See ask.py.
suppressMessages({library(jsonlite); library(splines)})
invisible(icuSetCollate(locale = "pt_BR"))
options(width = 80, useFancyQuotes = FALSE, warn = -1)

printed <- function(x, from) {
  lines <- capture.output(print(x))
  trimws(paste(lines[grep(from, lines)[1]:length(lines)], collapse = "\n"), "right", "\n")
}
first <- function(x) I(unname(head(as.numeric(x), 4)))

answer <- function(case) {
  d <- as.data.frame(case$data, check.names = FALSE)
  d$f <- factor(d$f, levels = c("small", "medium", "large", "unused"))
  d$day <- as.Date(d$day)
  call <- c(case$formula, "data = d",
            if (!is.null(case$weights)) paste("weights =", case$weights),
            if (!is.null(case$subset)) paste("subset =", case$subset))
  kinds <- if (!is.null(case$contrasts)) lapply(case$contrasts, function(k) paste0("contr.", k))
  m <- eval(str2lang(sprintf("lm(%s, contrasts = kinds)", paste(call, collapse = ", "))))
  s <- summary(m)
  a <- anova(m)
  out <- list(
    names = I(as.character(names(coef(m)))), coef = I(unname(coef(m))),
    se = I(unname(sqrt(diag(vcov(m))))), nobs = nobs(m), df = df.residual(m), sigma = s$sigma,
    r_squared = s$r.squared, adj_r_squared = s$adj.r.squared, aic = AIC(m), bic = BIC(m),
    terms = I(rownames(a)), sum_sq = I(a$`Sum Sq`), f = I(a$`F value`), p = I(a$`Pr(>F)`),
    fitted = first(fitted(m)), residuals = first(residuals(m)),
    summary = printed(s, "Residuals:"), anova = printed(a, "Analysis")
  )
  if (m$rank > 1) out$condition <- kappa(scale(qr.R(m$qr)[1:m$rank, 1:m$rank], FALSE), exact = TRUE)
  if (m$rank > 0 && df.residual(m) > 1) {
    out$influence <- list(
      hat = first(hatvalues(m)), std_residual = first(rstandard(m)),
      stud_residual = first(rstudent(m)), cooks = first(cooks.distance(m)),
      dffits = first(dffits(m)), covratio = first(covratio(m)), dfbetas = first(dfbetas(m)[, m$rank])
    )
    # mean(x) and the like are computed afresh from new data in R, so it is given all the rows.
    p <- tryCatch(predict(m, d, interval = "prediction", se.fit = TRUE, weights = 1),
                  error = function(e) NULL)
    used <- head(as.integer(names(residuals(m)))[if (is.null(weights(m))) TRUE else weights(m) > 0], 4)
    if (!is.null(p)) out$predict <- list(
      rows = I(used), fit = first(p$fit[used, 1]), upr = first(p$fit[used, 3]),
      se_fit = first(p$se.fit[used])
    )
  }
  out
}

for (line in readLines(file("stdin"), encoding = "UTF-8")) {
  out <- tryCatch(answer(fromJSON(line)), error = function(e) list(error = conditionMessage(e)))
  cat(toJSON(out, auto_unbox = TRUE, digits = I(14), na = "null"), "\n", sep = "")
}
