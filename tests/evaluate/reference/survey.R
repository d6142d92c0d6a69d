# Rscript survey.R > survey.json
# The sample is that of `survey_sample` and `follow_up` in ../samples.py.
suppressMessages(library(survey))

i <- 1:1200
d <- data.frame(stratum = i %% 20)
d$psu <- (i %/% 20) %% (2 + d$stratum %% 2)
x <- ((53 * i) %% 199 - 99) / 50
d$p <- plogis(-1 + 1.2 * x)
cluster_effect <- ((7 * d$stratum + 5 * d$psu) %% 11 - 5) / 4
d$y <- as.numeric(((37 * i) %% 101 + 0.5) / 101 < plogis(-0.7 + x + cluster_effect))
d$w <- 100 + 35.5 * ((11 * i) %% 13) + 20 * d$stratum
d$domain <- i %% 3 == 0 & !(d$stratum < 4 & d$psu == 0)
d <- transform(d, called = as.numeric(p >= 0.3))
design <- svydesign(ids = ~psu, strata = ~stratum, weights = ~w, nest = TRUE, data = d)

pair <- function(fit, k = 1) c(coef(fit)[k], SE(fit)[k])
average <- function(formula, design) pair(svymean(formula, design))
area <- function(w, data) {
  cases <- tapply(w * data$y, data$p, sum)
  controls <- tapply(w * (1 - data$y), data$p, sum)
  sum(cases * (cumsum(controls) - controls / 2)) / sum(cases) / sum(controls)
}
set.seed(1)
resampled <- as.svrepdesign(design, type = "subbootstrap", replicates = 5000)

results <- list(
  degrees_of_freedom = degf(design),
  auroc = pair(withReplicates(resampled, area)),
  brier = average(~ I((y - p)^2), design),
  log_loss = average(~ I(-log(ifelse(y == 1, p, 1 - p))), design),
  accuracy = average(~ as.numeric(y == called), design),
  sensitivity = average(~called, subset(design, y == 1)),
  ppv = average(~y, subset(design, called == 1)),
  observed_expected = pair(svyratio(~y, ~p, design)),
  calibration_slope = pair(svyglm(y ~ qlogis(p), resampled, family = quasibinomial), 2),
  calibration_in_the_large = pair(svyglm(y ~ offset(qlogis(p)), design, family = quasibinomial)),
  net_benefit = average(~ I((p >= 0.2) * (y - (1 - y) / 4)), design),
  domain_degrees_of_freedom = degf(subset(design, domain)),
  domain_prevalence = average(~y, subset(design, domain)),
  domain_brier = average(~ I((y - p)^2), subset(design, domain)),
  risk_mean_sd = c(coef(svymean(~p, design)), sqrt(coef(svyvar(~p, design)))),
  risk_quartiles = coef(svyquantile(~p, design, c(0.25, 0.5, 0.75), qrule = "hf2"))
)

i <- 1:400
onset <- ceiling(-4 * log(((37 * i) %% 101 + 0.5) / 101) * 6 / exp((i - 200.5) / 150)) / 4
leaving <- (1 + (29 * i) %% 31) / 4
curve <- function(w) {
  fit <- survfit(Surv(pmin(onset, leaving), onset <= leaving) ~ 1, weights = w, conf.type = "log-log")
  with(summary(fit, times = 4), 1 - c(surv, upper, lower))
}
results$kaplan_meier <- curve(rep(1, 400))
results$weighted_kaplan_meier <- curve(0.5 + i %% 7)

numbers <- sapply(results, function(v) paste(sprintf("%.12g", v), collapse = ", "))
cat(sprintf('{\n  "source": "survey %s, survival %s",\n', packageVersion("survey"), packageVersion("survival")))
cat(paste(sprintf('  "%s": [%s]', names(results), numbers), collapse = ",\n"), "\n}\n", sep = "")
