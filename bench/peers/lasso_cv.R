# The lasso's weights, with λ from 10 folds × 100 values, by data.table and glmnet.
table <- data.table::fread(commandArgs(TRUE)[1], drop = "word", nThread = parallel::detectCores())
search <- glmnet::cv.glmnet(as.matrix(table[, !"y"]), table$y)
cat(sprintf("%.15g", coef(search, s = "lambda.min")[-1]))
