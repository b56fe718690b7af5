# From a CSV file to the weights of its numeric columns, by data.table and the normal equations.
table <- data.table::fread(commandArgs(TRUE)[1], stringsAsFactors = TRUE, nThread = parallel::detectCores())
x <- model.matrix(y ~ ., table)
cat(sprintf("%.15g", solve(crossprod(x), crossprod(x, table$y))[1 + seq_len(ncol(table) - 2)]))
