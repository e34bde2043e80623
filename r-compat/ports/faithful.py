"""A faithful port of each script, by the script's name.

Each gets `fits`, which stands for `ep` where it fits, so that a slip can be put in its way.
`read` opens a data set as the script does, and `calls` is the script's record.
"""

import contextlib

import numpy as np
import pandas as pd
import scipy.sparse as sp

import enpath_py as ep
from enpath_py import r


def design(formula, frame):
    return r.model_matrix(formula, frame).iloc[:, 1:]


def hitters(fits, read, calls):
    players = read("ISLR.Hitters").dropna()
    x, y = design("Salary ~ .", players), players["Salary"]
    r.set_seed(1)
    train = r.sample(len(x), len(x) / 2) - 1
    test = r.rest(train, len(x))
    fits.glmnet(x.iloc[train], y.iloc[train], alpha=0, lambda_=np.logspace(10, -2, 100))
    cv = fits.cv_glmnet(x.iloc[train], y.iloc[train])
    fits.glmnet(x.iloc[test], y.iloc[test], lambda_=cv.lambda_min)


def misspelt(fits, read, calls):
    boston = read("MASS.Boston")
    fits.cv_glmnet(boston.iloc[:, :13], boston["medv"], type_measure="mae", nfolds=5, seed=7)


def codes(fits, read, calls):
    credit = read("modeldata.credit_data").dropna().iloc[:800]
    r.set_seed(3)
    x = r.data_matrix(credit.iloc[:, 1:])
    fits.cv_glmnet(x, credit["Status"], family="binomial", type_measure="auc", nfolds=5)


def scaled(fits, read, calls):
    college = read("ISLR.College")
    x = college.iloc[:, 2:].to_numpy(float)
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    weights = np.sqrt(college["Enroll"])
    fits.glmnet(x, np.log(college["Apps"]), alpha=0.3, standardize=False, weights=weights)


def alphas(fits, read, calls):
    swiss = read("datasets.swiss")
    r.set_seed(11)
    foldid = r.sample(np.resize(np.arange(5), len(swiss)))
    fits.cv_alpha(swiss.iloc[:, 1:], swiss["Fertility"], alphas=[0, 0.5, 1], foldid=foldid)


def seeds(fits, read, calls):
    crime = read("MASS.UScrime")
    fits.repeat_cv(crime.iloc[:, :15], crime["y"], seeds=3, nfolds=4)


def bootstrap(fits, read, calls):
    pima = read("MASS.Pima.tr")
    r.set_seed(5)
    for _ in range(4):
        drawn = pima.iloc[r.sample(len(pima), replace=True) - 1]
        fits.glmnet(drawn.iloc[:, :7], drawn["type"] == "Yes", family="binomial", lambda_=0.02)


def adaptive(fits, read, calls):
    auto = read("ISLR.Auto")
    x = auto.iloc[:, 1:8].to_numpy()
    r.set_seed(2)
    ridge = fits.cv_glmnet(x, auto["mpg"], alpha=0)
    fits.cv_glmnet(x, auto["mpg"], penalty_factor=1 / abs(ridge.coef(s="lambda.min")[1:]))


def other_learner(fits, read, calls):
    seats = read("ISLR.Carseats")
    r.set_state(calls[0].state)
    fits.cv_glmnet(design("Sales ~ .", seats), seats["Sales"])


def species(fits, read, calls):
    iris = read("datasets.iris")
    r.set_seed(8)
    short = {"nfolds": 3, "nlambda": 15, "lambda_min_ratio": 0.02}
    y = iris["Species"].str.upper()
    fits.cv_glmnet(iris.iloc[:, :4], y, family="multinomial", type_measure="class", **short)


def glass(fits, read, calls):
    frame = read("MASS.fgl")
    y = pd.Categorical(frame["type"], frame["type"].unique())
    short = {"nlambda": 12, "lambda_min_ratio": 0.05}
    fits.glmnet(frame.iloc[:, :9], y, family="multinomial", type_multinomial="grouped", **short)


def claims(fits, read, calls):
    frame = read("MASS.Insurance")
    x, offset = design("~ factor(District) + Holders", frame), np.log(frame["Holders"])
    r.set_seed(4)
    fits.cv_glmnet(x, frame["Claims"], family="poisson", offset=offset, nfolds=4)


def absences(fits, read, calls):
    quine = read("MASS.quine")
    x = pd.get_dummies(quine.drop(columns="Days"), drop_first=True)
    fits.glmnet(x, quine["Days"], family=ep.families.negative_binomial(1.2749), nlambda=10)


def probit(fits, read, calls):
    births = read("MASS.birthwt")
    x = design("~ age + lwt + factor(race) + smoke + ht + ui", births)
    r.set_seed(6)
    fits.cv_glmnet(x, births["low"], family=ep.families.binomial("probit"), nfolds=3, nlambda=8)


def counts(fits, read, calls):
    esoph = read("datasets.esoph")
    x, y = ep.make_x(esoph.iloc[:, :2]), esoph[["ncontrols", "ncases"]]
    fits.glmnet(x, y, family="binomial", alpha=0.5, nlambda=20)


def responses(fits, read, calls):
    cars = read("datasets.mtcars")
    r.set_seed(9)
    x, y = cars.drop(columns=["mpg", "qsec"]), cars[["mpg", "qsec"]]
    fits.cv_glmnet(x, y, family="mgaussian", nfolds=4)


def sparse(fits, read, calls):
    wage = read("ISLR.Wage").iloc[:600]
    x = sp.csr_array(design("~ age + maritl + race + education + jobclass", wage).to_numpy())
    r.set_seed(10)
    fits.cv_glmnet(x, wage["logwage"], nfolds=5)


def bounded(fits, read, calls):
    air = read("datasets.airquality").dropna()
    limits = {"lower_limits": -2, "upper_limits": [1, 1, 1.2, 1, 1], "exclude": ["Day"]}
    fits.glmnet(air.iloc[:, 1:], air["Ozone"], control={"fdev": 0, "devmax": 0.5}, **limits)


def relaxed(fits, read, calls):
    credit = read("ISLR.Credit")
    x, y = credit.iloc[:, 1:7], credit["Balance"]
    r.set_seed(12)
    ep.relax_glmnet(fits.glmnet(x, y, nlambda=10), x, y)
    fits.cv_glmnet(x, y, relax=True, nfolds=3, nlambda=10)
    fits.cv_glmnet(x, y, nfolds=3)


def refit(fits, read, calls):
    biopsy = read("MASS.biopsy").dropna()
    x, y = biopsy.iloc[:, 1:10], biopsy["class"]
    fit = fits.glmnet(x, y, family="binomial", nlambda=20)
    chosen = fit.coef(s=0.15, exact=True, x=x, y=y).iloc[1:] != 0
    with contextlib.suppress(ValueError):
        ep.glmnet(x, y.iloc[1:], family="binomial")
    fits.big_glm(x.loc[:, chosen], y, family="binomial")


def screened(fits, read, calls):
    def weak(x, y):
        return np.abs(np.corrcoef(x, y, rowvar=False)[-1, :-1]) < 0.39

    boston = read("MASS.Boston")
    r.set_seed(13)
    fits.cv_glmnet(boston.iloc[:, 1:], np.log(boston["crim"]), exclude=weak, nfolds=4)


def wide(fits, read, calls):
    genes = read("ISLR.NCI60").iloc[:, :301].to_numpy()
    x, y = genes[:, 1:], genes[:, 0]
    r.set_seed(14)
    fits.glmnet(x, y, alpha=0.8, lambda_=fits.cv_glmnet(x, y, alpha=0.8, nfolds=4).lambda_min)


def strata(fits, read, calls):
    veteran = read("survival.veteran")
    x, y = veteran[["karno", "age", "diagtime", "prior"]], veteran[["time", "status"]]
    model = {"strata": veteran["celltype"], "cox_ties": "efron", "reference": "5.0"}
    fits.glmnet(x, y, family="cox", nlambda=10, **model)


def generator(fits, read, calls):
    cars = read("datasets.mtcars")
    fits.cv_glmnet(cars.iloc[:, 1:], cars["mpg"], foldid=calls[0].folds)


def caret_formula(fits, read, calls):
    juice = read("ISLR.OJ").iloc[:400, [0, 3, 4, 7, 8, 9, 13]]
    r.set_seed(15)
    juice = juice.iloc[ep.caret.create_data_partition(juice["Purchase"], p=0.7)]
    control = ep.caret.train_control("cv", 3, class_probs=True, summary_function="twoClassSummary")
    tuning = {"metric": "ROC", "tr_control": control, "tune_length": 2}
    fits.train(
        design("Purchase ~ .", juice), juice["Purchase"], pre_process=["center", "scale"], **tuning
    )


def caret_grid(fits, read, calls):
    boston = read("MASS.Boston")
    x, y = boston.iloc[:, :13], boston["medv"]
    r.set_seed(16)
    grid = {"alpha": [0.2, 1], "lambda": [0.01, 0.5]}
    model = fits.train(x, y, tr_control=ep.caret.train_control(number=3), tune_grid=grid)
    fits.cv_glmnet(x, y, alpha=model.best_tune["alpha"], nfolds=3)


def parsnip(fits, read, calls):
    auto = read("ISLR.Auto")
    fits.glmnet(auto.iloc[:, 1:7], auto["mpg"], alpha=0.5)


def signature_4_1_8(fits, read, calls):
    pbc = read("survival.pbc").dropna()
    r.set_seed(2024)
    pbc = pbc.iloc[r.sample(len(pbc), 200) - 1]
    x = pbc[["age", "edema", "bili", "chol", "albumin", "copper", "ast", "protime"]]
    y = pbc[["time"]].assign(status=pbc["status"] == 2)
    fits.cv_glmnet(x, y, family="cox", nfolds=5, reference="4.1-8")


def transplant_4_1_10(fits, read, calls):
    heart = read("survival.heart")
    x, y = heart.iloc[:, 3:7], heart[["start", "stop", "event"]]
    fits.glmnet(x, y, family="cox", nlambda=8, reference="4.1-10")


def gamma_4_0_2(fits, read, calls):
    auto = read("ISLR.Auto")
    family = ep.families.Gamma("log")
    fits.glmnet(auto.iloc[:, 1:7], auto["mpg"], family=family, nlambda=8, reference="4.0-2")


def origin_3_0_2(fits, read, calls):
    swiss = read("datasets.swiss")
    r.set_seed(17)
    x, y = swiss.iloc[:, 1:], swiss["Fertility"]
    fits.cv_glmnet(x, y, intercept=False, nfolds=5, reference="3.0-2")


def auc_2_0_16(fits, read, calls):
    births = read("MASS.birthwt")
    r.set_seed(18, sample_kind="Rounding")
    births = births.iloc[r.sample(len(births), 150) - 1]
    x, y = births[["smoke", "ht", "ui", "ptl", "age"]], births["low"]
    for _ in range(2):
        fits.cv_glmnet(x, y, family="binomial", type_measure="auc", nfolds=4, reference="2.0-16")


def lung_2_0_5(fits, read, calls):
    lung = read("survival.cancer").dropna()
    r.set_seed(19, sample_kind="Rounding")
    x, y = lung.iloc[:, 3:10], lung[["time", "status"]]
    fits.cv_glmnet(x, y, family="cox", nfolds=5, reference="2.0-5")
