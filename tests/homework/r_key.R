# R's answers for one student of tests/homework/test_homework.py: Rscript r_key.R > r_key.json
d <- read.csv("r_student.csv")
m <- lm(notas ~ faltas, d); s <- summary(m); b <- coef(s); ci <- confint(m, level = 0.9)
at <- data.frame(faltas = 6)
mean <- predict(m, at, interval = "confidence", level = 0.9)
new <- predict(m, at, interval = "prediction", level = 0.9)
r <- cor.test(d$faltas, d$notas); a <- anova(m); t <- (b[2, 1] + 0.1) / b[2, 2]
key <- list(
  mean_x = mean(d$faltas), mean_y = mean(d$notas), sxx = 9 * var(d$faltas),
  sxy = 9 * cov(d$faltas, d$notas), b0 = b[1, 1], b1 = b[2, 1], ss_residual = a[2, 2],
  ss_total = sum(a[, 2]), ss_model = a[1, 2], sigma = s$sigma, r_squared = s$r.squared,
  r = r$estimate, t_r = r$statistic, p_r = r$p.value, se_b0 = b[1, 2], se_b1 = b[2, 2],
  t_h1 = t, p_h1 = pt(t, 8), lwr_b0 = ci[1, 1], upr_b0 = ci[1, 2], lwr_b1 = ci[2, 1],
  upr_b1 = ci[2, 2], f_model = a[1, 4], p_model = a[1, 5], fit = mean[1], lwr_mean = mean[2],
  upr_mean = mean[3], lwr_new = new[2], upr_new = new[3]
)
cat(jsonlite::toJSON(key, auto_unbox = TRUE, digits = NA, pretty = TRUE), "\n")
