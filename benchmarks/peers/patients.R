# WGCNA, for benchmarks/patients.py. Prints the seconds that each job takes.
# Rscript patients.R MODULES DISCOVERY COHORT PERMUTATIONS...
library(data.table)
arguments <- commandArgs(TRUE)
timed <- function(name, job) cat(sprintf("TIME %s %f\n", name, system.time(job)[["elapsed"]]))
read_cohort <- function(path) t(as.matrix(fread(cmd = paste("gzip -dc", shQuote(path))), rownames = 1))

cat(sprintf("TIME start %f\n", proc.time()[["elapsed"]]))
timed("library", suppressPackageStartupMessages(library(WGCNA)))
members <- fread(arguments[1])[module != ""]
discovery <- read_cohort(arguments[2])
timed("read", cohort <- read_cohort(arguments[3]))
members <- members[gene %in% colnames(cohort)[apply(cohort, 2, sd) > 0]]
members <- members[, if (.N >= 3) .SD, by = module]
values <- cohort[, members$gene]

timed("mevs", mevs <- sapply(split(members$gene, members$module), function(genes) {
  rowSums(scale(values[, head(genes, 25)]))
}))
timed("score", signedKME(values, moduleEigengenes(values, members$module)$eigengenes))

both <- members[gene %in% colnames(discovery)[apply(discovery, 2, sd) > 0]]
data <- list(old = list(data = discovery[, both$gene]), new = list(data = cohort[, both$gene]))
for (permutations in as.integer(arguments[-(1:3)])) {
  timed(paste0("preserve", permutations), modulePreservation(
    data, list(old = both$module), networkType = "signed", nPermutations = permutations,
    quickCor = 1, savePermutedStatistics = FALSE, verbose = 0
  ))
}
