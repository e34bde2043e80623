# %% [markdown]
# # Three solvers, and two scales
#
# | Solver | Penalises | Stops | Use it for |
# |---|---|---|---|
# | `glmnet` | standardised columns | where R does | R's numbers |
# | `ElasticNet` | x as given | at an audited duality gap | a certified fit |
# | `elastic_net_regression` | x as given | at a small gradient | many targets, or float32 |
#
# The data here are simulated, and no extra is needed.

# %%
import numpy as np
import pandas as pd

import enpath_py as ep

rng = np.random.default_rng(4)
x = rng.normal(size=(180, 8))
y = 0.4 + x[:, :3] @ [1, -0.8, 0.5] + rng.normal(scale=0.5, size=180)

# %% [markdown]
# ## The textbook scale
#
# With λ the penalty and ρ the `l1_ratio`, `ElasticNet` and FISTA both minimise
# ‖r‖²/2n + λρ‖β‖₁ + λ(1 - ρ)‖β‖²/2, as scikit-learn does. They share no code, and they agree.

# %%
net = ep.ElasticNet(penalty=0.05, l1_ratio=0.7, tolerance=1e-12).fit(x, y)
fista = ep.elastic_net_regression(x, y, alpha=0.05, l1_ratio=0.7)
summary = net.summary()
print(f"duality gap {summary['duality_gap']:.0e}, allowed {summary['duality_gap_tolerance']:.0e}")
assert np.allclose(summary["coef"], fista.coef, atol=1e-6)

# %% [markdown]
# ## The same numbers in glmnet give another fit
#
# glmnet standardises the columns, and divides the ridge term by the standard deviation of y.
# `standardize=False` undoes the first, and `to_glmnet_scale` the second.

# %%
same_numbers = ep.glmnet(x, y, lambda_=0.05, alpha=0.7)
lambda_, alpha = ep.to_glmnet_scale(0.05, 0.7, y)
converted = ep.glmnet(x, y, lambda_=lambda_, alpha=alpha, standardize=False, thresh=1e-20)

table = pd.DataFrame(
    {
        "ElasticNet": summary["coef"],
        "FISTA": fista.coef,
        "glmnet, converted": converted.beta.toarray()[:, 0],
        "glmnet, same numbers": same_numbers.beta.toarray()[:, 0],
    }
)
print(f"lambda_={lambda_:.5f}, alpha={alpha:.5f}")
print(table.round(6).to_string())
assert np.allclose(table["glmnet, converted"], table["ElasticNet"], atol=1e-6)

# %% [markdown]
# ## How stable is a coefficient?
#
# `bootstrap` refits on resampled rows. The draws show stability. They are not confidence
# intervals, because the penalty biases every one of them towards zero.

# %%
draws = net.bootstrap(500, seed=1)[:, 1:]
print("share of draws that keep each variable:", (draws != 0).mean(axis=0))
