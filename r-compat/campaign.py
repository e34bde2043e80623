"""Judge many random mixes against a live R: python r-compat/campaign.py [--fits N] [--first N]"""

import argparse
import sys
from collections import Counter

import pandas as pd
from cases import mix
from judge import OUTCOMES, judge
from tqdm import tqdm


def main() -> int:
    parser = argparse.ArgumentParser(description="Judge random mixes against a live R.")
    parser.add_argument("--fits", type=int, default=5000, help="how many (default: 5000)")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first")
    parser.add_argument("--verbose", action="store_true", help="list all that do not match")
    options = parser.parse_args()

    families, names, kinds = [], [], Counter()
    for seed in tqdm(range(options.first, options.first + options.fits), disable=None):
        case = mix(seed)
        outcome = judge(case)
        families.append(case.family)
        names.append(outcome.name)
        if outcome.name != "matched":
            kinds[outcome.name, outcome.kind] += 1
            if options.verbose or outcome.name == "failed":
                tqdm.write(f"seed {seed}, {case.family}: {': '.join(filter(None, outcome))}")

    table = pd.crosstab(pd.Series(families, name="family"), pd.Series(names), margins=True)
    print(table.reindex(columns=[*OUTCOMES, "All"], fill_value=0).rename_axis(columns=None), "\n")
    for (name, kind), count in sorted(kinds.items()):
        print(f"{count:5d}  {name}: {kind}")
    return int("failed" in names)


if __name__ == "__main__":
    sys.exit(main())
