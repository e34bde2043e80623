"""Judge many random mixes against a live R: python r-compat/campaign.py --help"""

import argparse
import multiprocessing
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
from cases import mix
from judge import OUTCOMES, Outcome, judge
from tqdm import tqdm


def judge_seed(seed: int) -> tuple[int, str, Outcome]:
    case = mix(seed)
    return seed, case.family, judge(case)


def main() -> int:
    parser = argparse.ArgumentParser(description="Judge random mixes against a live R.")
    parser.add_argument("--fits", type=int, default=5000, help="how many (default: 5000)")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first")
    parser.add_argument("--jobs", type=int, help="processes (default: one a core)")
    parser.add_argument("--verbose", action="store_true", help="list all that do not match")
    options = parser.parse_args()

    families, names, kinds = [], [], Counter()
    seeds = range(options.first, options.first + options.fits)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        results = tqdm(pool.map(judge_seed, seeds), total=len(seeds), disable=None)
        for seed, family, outcome in results:
            families.append(family)
            names.append(outcome.name)
            if outcome.name != "matched":
                kinds[outcome.name, outcome.kind] += 1
                if options.verbose or outcome.name == "failed":
                    tqdm.write(f"seed {seed}, {family}: {': '.join(filter(None, outcome))}")

    table = pd.crosstab(pd.Series(families, name="family"), pd.Series(names), margins=True)
    print(table.reindex(columns=[*OUTCOMES, "All"], fill_value=0).rename_axis(columns=None), "\n")
    for (name, kind), count in sorted(kinds.items()):
        print(f"{count:5d}  {name}: {kind}")
    return int("failed" in names)


if __name__ == "__main__":
    sys.exit(main())
