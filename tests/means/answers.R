# emmeans' answers for the cases on standard input, a line of JSON for each. See designs.py.
suppressMessages({library(emmeans); library(jsonlite)})
options(warn = -1)

answer <- function(case) {
  d <- as.data.frame(case$data, stringsAsFactors = TRUE)
  coding <- paste0("contr.", if (is.null(case$contrasts)) "treatment" else case$contrasts)
  has_strata <- grepl("Error", case$formula)
  options(contrasts = c(if (has_strata) "contr.sum" else coding, "contr.poly"))
  d <<- droplevels(d)
  call <- call(if (has_strata) "aov" else "lm", as.formula(case$formula, globalenv()), quote(d))
  if (!is.null(case$weights)) call$weights <- as.name(case$weights)
  m <- eval(call, globalenv())
  by <- if (length(case$by)) case$by
  given <- list(m, case$of, by = by)
  if (!is.null(case$vcov)) given$vcov. <- sandwich::vcovHC(m, case$vcov)
  if (!is.null(case$cluster)) {
    given$vcov. <- sandwich::vcovCL(m, d$farm, type = "HC1")
    given$df <- length(unique(d$farm)) - 1
  }
  e <- if (is.null(case$slope)) do.call(emmeans, given) else do.call(emtrends, c(given, var = case$slope))
  means <- as.data.frame(summary(e, type = "response", level = case$level))
  at <- match("SE", names(means))
  found <- list(levels = lapply(means[seq_len(at - 2)], as.character), means = unname(as.list(means[at + -1:3])))

  is_dunnett <- case$test == "dunnett"
  contrasts <- contrast(e, if (is_dunnett) "trt.vs.ctrl" else "pairwise", adjust = if (is_dunnett) "none" else case$test)
  pairs <- as.data.frame(summary(contrasts, infer = TRUE, level = case$level, type = "link"))
  pairs <- pairs[pairs$contrast != "(nothing)", ]  # stands for a family of one
  if (case$test == "tukey") pairs <- own_family(pairs, e, by)
  if (is_dunnett) pairs$p.value <- dunnett(contrasts, pairs, by)
  found$pairs <- list(estimate = pairs$estimate, se = pairs$SE, df = pairs$df, p = pairs$p.value)
  if (!is_dunnett) found$pairs$upr <- pairs$upper.CL
  found
}

# Within each level of the factor that it is nested in, emmeans adjusts for the means of every level.
# reta takes each level's own, as both do for crossed factors.
own_family <- function(pairs, e, by) {
  if (is.null(by) || is.null(e@model.info$nesting)) return(pairs)
  count <- ave(1 * !is.na(pairs$SE), pairs[by], FUN = sum)
  size <- (1 + sqrt(1 + 8 * count)) / 2
  pairs$p.value <- ptukey(sqrt(2) * abs(pairs$t.ratio), size, pairs$df, lower.tail = FALSE)
  pairs$upper.CL <- NULL
  pairs
}

# emmeans' own "dunnett" is an approximation, and its "mvt" is good only to about 0.001.
dunnett <- function(contrasts, pairs, by) {
  p <- rep(NA, nrow(pairs))
  family <- if (is.null(by)) rep(1, nrow(pairs)) else interaction(pairs[by])
  set.seed(1)
  for (rows in split(which(!is.na(pairs$SE)), family[!is.na(pairs$SE)])) for (i in rows) {
    correlation <- cov2cor(vcov(contrasts)[rows, rows, drop = FALSE])
    t <- rep(abs(pairs$t.ratio[i]), length(rows))
    if (abs(pairs$df[i] - round(pairs$df[i])) < 1e-6) p[i] <- 1 - mvtnorm::pmvt(
      -t, t, df = round(pairs$df[i]), sigma = correlation,
      algorithm = mvtnorm::GenzBretz(2e6, 1e-5))
  }
  p
}

for (line in readLines(file("stdin"))) {
  found <- tryCatch(suppressMessages(answer(fromJSON(line))), error = function(e) list(error = conditionMessage(e)))
  cat(toJSON(found, digits = I(12), na = "null"), "\n", sep = "")
}
