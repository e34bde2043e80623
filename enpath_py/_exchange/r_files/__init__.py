"""The .rds and .RData files of R, read without R."""
