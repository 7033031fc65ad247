# Writes the files that test_r_files.py reads. Run `Rscript make.R` here, with haven and bit64 installed.
library(haven)
library(bit64)

d <- data.frame(plain = c(0.5, 1.5, NA, 4))
d$whole <- c(1L, NA, 3L, 4L)
d$flag <- c(TRUE, NA, FALSE, TRUE)
d$word <- c("café", NA, iconv("naïve", "UTF-8", "latin1"), "x")
d$month <- factor(c("Jan", "Feb", "Apr", NA))
d$wave <- factor(c("w1", "w2", "w3", "w3"))
d$chosen <- factor(c("low", "high", "mid", "low"), levels = c("low", "mid", "high"))
d$graded <- factor(c("a", "b", "c", "a"), ordered = TRUE)
d$big <- as.integer64(c("-5000000000", NA, "-1", "7"))
d$age <- labelled_spss(c(20, 97, 99, -1), c(Refused = 97), na_values = -1, na_range = c(97, Inf), label = "Age")
d$job <- labelled(c(2, 1, tagged_na("a"), 2), c(clerk = 1, baker = 2, refused = tagged_na("a")))
d$code <- labelled_spss(c("a", "b", "zz", "a"), na_values = "zz")
d$day <- as.Date(c("2020-02-29", NA, "1900-01-01", "2021-01-01"))
d$far <- structure(c(0, 1e9, Inf, 2), class = "Date")
d$noon <- as.POSIXct(c("2020-03-28 12:00", "2020-03-29 12:00", NA, "2020-03-30 12:00"), tz = "Europe/Berlin")
d$hours <- as.POSIXct("2020-03-29 00:00", tz = "Europe/Berlin") + 3600 * 0:3
d$parts <- as.POSIXlt(c("2020-01-31 10:30", NA, "1999-12-01 00:00", "2020-03-01 23:59"), tz = "UTC")
d$stay <- as.difftime(c(1, 2, 30, 400), units = "days")
d$clock <- hms::hms(hours = c(0, 9.5, NA, 23))
d$rate <- ts(c(1.5, 2.5, 3.5, 9), start = 2000, frequency = 12)
d$z <- scale(c(1, 2, 3, NA))
d$pair <- cbind(lo = 1:4, hi = 11:14)
d$inner <- data.frame(u = 4:1)
d$bag <- list(1, 2:3, "a", NULL)
d$bytes <- as.raw(1:4)
saveRDS(d, "classes.rds")
saveRDS(d[1:4], "text.rds", ascii = TRUE, version = 2)

small <- data.frame(x = c(1, 2, 4, 8, 9), y = c(0, 1, 0, 1, 1))
study <- list(notes = "none", waves = list(small, second = rbind(small, small)))
saveRDS(study, "list.rds")
saveRDS(lm(y ~ x, small), "model.rds")
saveRDS(table(small), "counts.rds")
saveRDS(ts(as.matrix(small), start = 2000), "series.rds")

fit <- glm(y ~ x, binomial, small)
join <- paste0
bytes <- as.raw(1:3)
package <- as.environment("package:stats")
place <- new.env()
nested <- compiler::cmpfun(eval(bquote(function() .(list(compiler::cmpfun(function(x) x + 1))))))
suppressWarnings(save(fit, join, bytes, package, place, nested, small, file = "workspace.RData", compress = "xz"))

set.seed(1)
n <- 400
region <- sample(1:4, n, TRUE)
age <- round(rnorm(n, 45, 12))
trust <- cut(c(1, -1, 0.8, -0.5)[region] + (age - 45) / 14 + rnorm(n), c(-Inf, -1, -0.3, 0.3, 1, Inf), FALSE)
voted <- as.integer(trust + rnorm(n) > 3)
income <- round(30 + age / 2 + rnorm(n, sd = 6))
income[sample(n, 25)] <- 999
trust[sample(n, 25)] <- 9
survey <- tibble::tibble(
  region = labelled(region, c(north = 1, east = 2, south = 3, west = 4), label = "Where do you live?"),
  age = age,
  trust = labelled_spss(trust, c(none = 1, little = 2, some = 3, much = 4, full = 5, refused = 9), na_values = 9),
  voted = labelled(voted, c(no = 0, yes = 1)),
  income = labelled_spss(income, c(refused = 999), na_range = c(990, 999))
)
saveRDS(survey, "survey.rds")
write_sav(survey, "survey.sav")
write_dta(zap_missing(survey), "survey.dta")
write.csv(as_factor(zap_missing(survey))[1:4] |> cbind(income = zap_labels(survey$income)), "survey.csv", row.names = FALSE, na = "")
