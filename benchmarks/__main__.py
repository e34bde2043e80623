"""Time enpath_py beside R's glmnet and its Python peers, and check parity on what is timed.

Needs Linux and the programs in benchmarks/environment.yml. Exits with 1 if parity fails, or if
R or enpath_py does. Distance is the largest difference from R's coefficients as a share of the
largest one. The contender enpath-1 has n_jobs=1, and enpath-avx2 is held to the AVX2 kernels.

Each measurement is stored as it ends, under its seed, scale and jitter, and is not made again
unless --again names its contender. So a run can be interrupted, or made in parts. After a
change to a case itself, pass --again all.

--page fills the space between <!-- benchmark:NAME --> and <!-- /benchmark:NAME --> from all that is
stored. A run that fails leaves the page alone.

examples:
  python -m benchmarks --page docs/performance.md
  python -m benchmarks --again ours                     # after a change to the package
  python -m benchmarks --tune                           # the same, quickly, and not stored
  python -m benchmarks --tune --kernels avx2 --suites cv real-cv --workloads 'binom-*' meats
  python -m benchmarks --tune --seed 3 --jitter 0.2     # R is timed the first time only
  python -m benchmarks --suites calls shapes
"""

import argparse
import shutil
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from . import report
from .cases import HELD_OUT, OFFICIAL, SUITES, Draw
from .lineup import CACHE, CONTENDERS, USUAL
from .page import update_page
from .results import Results, Store
from .runner import QUICK, THOROUGH, Runner


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog=f"Peers install on first use, in {CACHE}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--suites", nargs="+", choices=SUITES, help=f"default: {' '.join(OFFICIAL)}")
    add("--held-out", action="store_true", help="the real tables that are kept out of tuning")
    add("--workloads", nargs="+", default=["*"], metavar="NAME", help="names, or patterns with *")
    add("--contenders", nargs="+", choices=CONTENDERS, help="R is always one")
    add("--again", nargs="+", default=[], choices=[*CONTENDERS, "ours", "peer", "all"])
    add("--tune", action="store_true", help="retime only ours, briefly, and print the ratios")
    add("--kernels", choices=["scalar", "portable", "avx2", "avx512"], help="implies --tune")
    add("--seed", type=int, default=0)
    add("--scale", type=float, default=1.0, help="multiplies a workload's rows and columns")
    add("--jitter", type=float, default=0.0, help="moves each at random, by up to this share")
    add("--store", type=Path, default=CACHE / "results", metavar="FOLDER")
    add("--page", type=Path, metavar="FILE", help="write tables and a chart into this page")
    options = parser.parse_args()

    options.tune |= options.kernels is not None
    options.suites = [*(options.suites or ()), *(HELD_OUT if options.held_out else ())] or OFFICIAL
    options.contenders = ["R", *(options.contenders or (["enpath"] if options.tune else USUAL))]
    cases = dict.fromkeys(case for suite in options.suites for case in SUITES[suite].cases)
    for pattern in options.workloads:
        if not any(fnmatchcase(case, pattern) for case in cases):
            parser.error(f"no workload matches {pattern!r}; these suites have {', '.join(cases)}")
    if options.tune and options.page:
        parser.error("the times of --tune are too brief for --page")
    if not shutil.which("Rscript"):
        parser.error("Rscript is not on the PATH: activate benchmarks/environment.yml")
    return options


def _measure(options: argparse.Namespace, store: Store, runner: Runner) -> Results:
    """The rows that were asked for, with all that is stored of them."""
    shown: Results = {}
    for suite_name in options.suites:
        suite = SUITES[suite_name]
        if not options.tune:
            print(f"\n{suite_name}\n{report.HEADER}")
        for case_name, case in suite.cases.items():
            if not any(fnmatchcase(case_name, each) for each in options.workloads):
                continue
            stored = store.row(suite_name, case_name)
            row = shown.setdefault(suite_name, {})[case_name] = {
                name: measured
                for name, measured in stored.items()
                if name in options.contenders or CONTENDERS[name].role == "peer"
            }
            for name, contender in CONTENDERS.items():
                if name not in options.contenders or suite.kind not in contender.kinds:
                    continue
                tuned = options.tune and contender.role == "ours"
                again = {name, contender.role, "all"}.intersection(options.again)
                if tuned or again or name not in row or row[name].status == "failed":
                    kept = store.folder / f"{suite_name}-{case_name}"
                    row[name] = runner.measure(name, case, QUICK if tuned else THOROUGH, kept, row)
                    if not tuned:
                        stored[name] = row[name]
                        store.save()
                if not options.tune:
                    print(report.line(case_name, row, name), flush=True)
            if options.tune:
                print(report.brief_line(suite_name, case_name, row), flush=True)
    return shown


def main() -> int:
    options = _parse_options()
    draw = Draw(options.seed, options.scale, options.jitter)
    store = Store(options.store.resolve() / "seed{}-scale{:g}-jitter{:g}".format(*draw))
    with Runner(draw, options.kernels) as runner:
        shown = _measure(options, store, runner)
    print("\nGeometric means of speed, and the slowest rows", *report.means(shown), sep="\n")
    if faults := report.faults(store.results if options.page else shown):
        print("\nFAILED", *faults, sep="\n", file=sys.stderr)
        return 1
    if options.page:
        update_page(options.page, store.results, draw)
    return 0


if __name__ == "__main__":
    sys.exit(main())
