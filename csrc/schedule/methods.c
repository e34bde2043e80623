/* How each family is fitted. The switch has no default, so the compiler names a missing one. */
#include "schedule/fit.h"

family_maker binomial_family, poisson_family;

method method_for(const enp_problem *problem, const enp_settings *settings) {
    switch (problem->family) {
    case ENP_GAUSSIAN:
    case ENP_MGAUSSIAN: return (method){&least_squares_schedule, NULL};
    case ENP_BINOMIAL: return (method){&newton_schedule, binomial_family};
    case ENP_POISSON: return (method){&newton_schedule, poisson_family};
    case ENP_MULTINOMIAL: return (method){&classwise_schedule, NULL};
    case ENP_GROUPED_MULTINOMIAL: return (method){&majorised_schedule, NULL};
    case ENP_COX: return (method){settings->exact ? &safeguarded_schedule : &newton_schedule, cox_family};
    case ENP_CUSTOM: return (method){&reweighted_schedule, NULL};
    }
    return (method){NULL, NULL};
}
