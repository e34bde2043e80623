"""Records of the glmnet calls that an R script made: making, replaying and following them."""
