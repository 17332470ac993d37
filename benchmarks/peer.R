# Times each line of R code on standard input. See r.py.
suppressMessages(for (p in c("data.table", "fixest", "car", "sandwich", "lmtest", "MASS", "biglm"))
  require(p, character.only = TRUE))
setDTthreads(0); setFixest_nthreads(0); setFixest_notes(FALSE); options(warn = -1)
quietly <- function(x) { capture.output(print(x)); NULL }

.input <- file("stdin", "r")
while (length(.line <- readLines(.input, 1))) {
  .code <- str2lang(sprintf("{%s}", substring(.line, 2)))
  .times <- numeric()
  repeat {
    .start <- Sys.time()
    .answer <- try(eval(.code))
    if (inherits(.answer, "try-error")) { .times <- NaN; break }
    .times <- c(.times, as.numeric(Sys.time() - .start, units = "secs"))
    if (startsWith(.line, "!") || length(.times) == 300 ||
        sum(.times) > (if (length(.times) < 3) 1 else 0.15)) break
  }
  cat(sprintf("%.9g %.17g\n", min(.times), if (is.numeric(.answer)) .answer[[1]] else NaN))
  flush(stdout())
}
