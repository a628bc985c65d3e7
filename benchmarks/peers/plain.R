# mutations, traits and stratify in plain R, from files to files, for benchmarks/patients.py.
# Prints the seconds from the cohort in memory to the tables in memory.
# Rscript plain.R JOB MODULES COHORT MAF CLINICAL FOLDER TRAIT...
library(data.table)
setDTthreads(0)
arguments <- commandArgs(TRUE)
read <- function(path) fread(cmd = paste("gzip -dcf", shQuote(path)))
cohort <- read(arguments[3])
started <- proc.time()[["elapsed"]]

members <- fread(arguments[2])[module != "" & gene %in% cohort[[1]]][order(-modcon)]
z_scores <- function(genes) {
  values <- do.call(rbind, lapply(as.list(cohort)[-1], `[`, match(genes, cohort[[1]])))
  colnames(values) <- genes
  scale(values)
}
top <- members[, if (.N >= 3) head(.SD, 25), by = module]
z <- z_scores(top$gene)
mevs <- sapply(split(top$gene, top$module), function(genes) rowSums(z[, genes], na.rm = TRUE))

spearman <- function(scores, variables) {
  pairs <- CJ(module = colnames(scores), variable = colnames(variables))
  pairs[, c("rho", "p") := {
    test <- cor.test(scores[, module], variables[, variable], method = "spearman", exact = FALSE)
    list(test$estimate, test$p.value)
  }, by = .(module, variable)]
  pairs[, fdr := p.adjust(p, "BH")][order(p)]
}

mutations <- function() {
  maf <- read(arguments[4])
  profiled <- intersect(rownames(mevs), maf$Tumor_Sample_Barcode)
  classes <- grep("Mutation|Frame|Splice_Site|Start", unique(maf$Variant_Classification), value = TRUE)
  maf <- maf[Variant_Classification %chin% classes & Tumor_Sample_Barcode %chin% profiled]
  carriers <- lapply(split(maf$Tumor_Sample_Barcode, maf$Hugo_Symbol), unique)
  carriers <- carriers[lengths(carriers) >= 0.05 * length(profiled)]
  status <- sapply(carriers, function(own) as.numeric(profiled %chin% own))
  scores <- mevs[profiled, ]
  table <- spearman(scores, status)
  burden <- log1p(tabulate(match(maf$Tumor_Sample_Barcode, profiled), length(profiled)))
  held <- cor(resid(lm(apply(scores, 2, rank) ~ burden)), resid(lm(status ~ burden)))
  df <- length(profiled) - 3
  table[, rho_adjusted := held[cbind(module, variable)]]
  table[, p_adjusted := 2 * pt(-abs(rho_adjusted) * sqrt(df / (1 - rho_adjusted^2)), df)]
  list(table = table, status = status, mevs = scores)
}

traits <- function() {
  clinical <- read.delim(arguments[5], row.names = 1)[rownames(mevs), arguments[-(1:6)]]
  coded <- function(x) if (is.numeric(x)) x else sapply(levels(factor(x)), function(l) +(x == l))
  variables <- do.call(cbind, lapply(clinical, coded))
  overall <- lapply(Filter(is.character, clinical), function(levels) {
    apply(mevs, 2, function(mev) kruskal.test(mev, factor(levels))$p.value)
  })
  z <- z_scores(members$gene)
  z[is.na(z)] <- 0
  eigengenes <- sapply(split(members$gene, members$module), function(genes) {
    own <- z[, genes, drop = FALSE]
    own %*% eigen(crossprod(own), symmetric = TRUE)$vectors[, 1]
  })
  members[, kme := drop(cor(z[, gene], eigengenes[, module])), by = module]
  complete <- complete.cases(variables)
  list(
    table = spearman(mevs, variables), overall = as.data.frame(overall),
    eigengenes = cor(eigengenes[complete, ], variables[complete, ]),
    genes = cbind(members, cor(z[complete, ], variables[complete, ]))
  )
}

stratify <- function() {
  distance <- as.dist(1 - crossprod(scale(t(mevs))) / (ncol(mevs) - 1))
  tree <- fastcluster::hclust(distance, "average")
  cuts <- lapply(2:10, function(groups) cluster::silhouette(cutree(tree, groups), distance)[, 1:3])
  best <- cuts[[which.max(sapply(cuts, function(cut) mean(cut[, 3])))]]
  modules <- fastcluster::hclust(as.dist(1 - cor(mevs)), "average")
  list(table = best, tree = tree$merge, mevs = mevs[tree$order, modules$order])
}

tables <- match.fun(arguments[1])()
cat(proc.time()[["elapsed"]] - started)
for (name in names(tables)) {
  fwrite(as.data.table(tables[[name]], keep.rownames = TRUE), file.path(arguments[6], name), sep = "\t")
}
