"""Time enpath_py beside R's glmnet and its Python peers, and check parity on what is timed.

Needs Linux and the programs in benchmarks/environment.yml. Exits with 1 if parity fails, or if
R or enpath_py does. Memory is the extra peak as a multiple of the size of x. Distance is the
largest difference from R's coefficients as a share of the largest one. The contender
enpath-1 has n_jobs=1. Without R among the contenders there are no ratios and no parity check.

--page fills the space between <!-- benchmark:NAME --> and <!-- /benchmark:NAME -->, where NAME is
each suite that ran, "chart" and "setup". A run that fails leaves the page alone.

examples:
  python -m benchmarks --json results.json
  python -m benchmarks --suites path --workloads 'gauss-*' cox --contenders R enpath
  python -m benchmarks --suites wide --workloads 'predict-*'
  python -m benchmarks --load results.json --page docs/performance.md
"""

import argparse
import shutil
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from . import report
from .cases import SUITES
from .lineup import CONTENDERS, PEERS_VARIABLE
from .page import update_page
from .results import Results, Row
from .runner import Plan, run_case


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog=f"Peers install on first use, in ${PEERS_VARIABLE} or benchmarks/.peers_cache.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--suites", nargs="+", choices=SUITES, default=["path", "cv"], help="default: path cv")
    add("--workloads", nargs="+", default=["*"], metavar="NAME", help="names, or patterns with *")
    add(
        "--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS), help="default: all"
    )
    add("--seed", type=int, default=0)
    add("--scale", type=float, default=1.0, help="multiplies both rows and columns")
    add("--budget", type=float, default=0.5, help="seconds of calls for each measurement (0.5)")
    add("--timeout", type=float, default=15.0, help="seconds after which a peer is stopped (15)")
    add("--json", type=Path, metavar="FILE", help="save the results")
    add("--load", type=Path, metavar="FILE", help="use saved results, and time nothing")
    add("--page", type=Path, metavar="FILE", help="write tables and a chart into this page")
    options = parser.parse_args()

    cases = dict.fromkeys(case for suite in options.suites for case in SUITES[suite])
    for pattern in options.workloads:
        if not any(fnmatchcase(case, pattern) for case in cases):
            parser.error(f"no workload matches {pattern!r}; these suites have {', '.join(cases)}")
    if "R" not in options.contenders:
        if any(CONTENDERS[name].role != "ours" for name in options.contenders):
            parser.error("the peers and R-parallel are measured against R: add R to --contenders")
    elif not options.load and not shutil.which("Rscript"):
        parser.error("Rscript is not on the PATH: activate benchmarks/environment.yml")
    return options


def _measure(options: argparse.Namespace) -> Results:
    plan = Plan(options.seed, options.scale, options.budget, options.timeout)
    results = Results(plan.describe())
    for suite in options.suites:
        names = [
            name
            for name, contender in CONTENDERS.items()
            if name in options.contenders and suite in contender.suites
        ]
        print(f"\n{suite}\n{report.HEADER}")
        for case_name, case in SUITES[suite].items():
            if not names or not any(fnmatchcase(case_name, each) for each in options.workloads):
                continue
            row: Row = {}
            for name, measured in run_case(case, names, plan):
                row[name] = measured
                print(report.line(case_name, row, name), flush=True)
            results.suites.setdefault(suite, {})[case_name] = row
            if options.json:  # after each case, so that an interrupted run keeps its figures
                results.save(options.json)
    return results


def main() -> int:
    options = _parse_options()
    results = Results.load(options.load) if options.load else _measure(options)
    print(
        "\nGeometric means of speed", *report.means(results), "", *report.setup(results), sep="\n"
    )
    if faults := results.faults():
        print("\nFAILED", *faults, sep="\n", file=sys.stderr)
        return 1
    if options.page:
        update_page(options.page, results)
    return 0


if __name__ == "__main__":
    sys.exit(main())
