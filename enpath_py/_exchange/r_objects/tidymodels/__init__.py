"""parsnip fits and workflows: the way from a raw frame to their glmnet fit's predictions."""
