"""Real tables that no tuning may look at, so that their times stand for data never seen."""

from .tables import Table

HELD_OUT_TABLES = {
    "wage-interactions": Table(
        "ISLR::Wage",
        "gaussian",
        "logwage",
        ". + poly(age, 4) * education + maritl * jobclass - age",
        "wage region",
    ),
    "chicago": Table("modeldata::Chicago", "gaussian", "ridership", unused="date", alpha=0.5),
    "concrete-interactions": Table(
        "modeldata::concrete", "gaussian", "compressive_strength", ".^2"
    ),
    "process": Table("modeldata::chem_proc_yield", "gaussian", "`yield`"),
    "attrition-dummies": Table("modeldata::attrition", "binomial", "Attrition"),
    "churn-sparse": Table("modeldata::mlc_churn", "binomial", "churn", sparse=True),
    "nci60-genes": Table("ISLR::NCI60", "binomial", "labs == 'RENAL'", alpha=0.5),
    "breast": Table("dslabs::brca", "binomial", "y"),
    "doctor": Table("AER::DoctorVisits", "poisson", "visits", ". + gender * ."),
    "election": Table("carData::BEPS", "multinomial", "vote"),
    "schools": Table("AER::CASchools", "mgaussian", "read, math", unused="district school"),
    "rotterdam": Table("survival::rotterdam", "cox", "dtime, death", unused="pid year rtime recur"),
}
