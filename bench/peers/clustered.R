# Standard errors clustered by `word`, by data.table and fixest.
cores <- parallel::detectCores()
table <- data.table::fread(commandArgs(TRUE)[1], nThread = cores)
formula <- reformulate(setdiff(names(table), c("word", "y")), "y")
cat(sprintf("%.15g", fixest::se(fixest::feols(formula, table, cluster = ~word, nthreads = cores))))
