"""Judge many random problems against a live R: python r-compat/campaign.py --help"""

import argparse
import multiprocessing
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import releases
from cases import SOURCES, as_of
from judge import MOST_SHUFFLES, OUTCOMES, Outcome, judge
from rscript import glmnet_in_r
from tqdm import tqdm

_MAIN = {"simulated": 2500, "real": 1200, "large": 50}
_EACH_RELEASE = {"simulated": 400, "real": 100}


class Draw(NamedTuple):
    release: str | None  # None for the default, against the R on the PATH
    source: str
    seed: int


def judge_draw(shuffles: int, draw: Draw) -> tuple[str, Outcome]:
    r, case = glmnet_in_r(draw.release), SOURCES[draw.source](draw.seed)
    if draw.release is not None:
        case = as_of(case, draw.release, r.sample_kind, draw.seed)
    return case.family, judge(case, r, shuffles)


def _draws(options: argparse.Namespace) -> list[Draw]:
    counts = _MAIN if options.releases is None else _EACH_RELEASE
    counts = {options.source: counts.get(options.source, 1)} if options.source else counts
    share = options.fits / sum(counts.values()) if options.fits else 1
    draws, first = [], options.first
    for release in [None] if options.releases is None else options.releases or releases.RELEASES:
        for source, count in counts.items():
            draws += (Draw(release, source, first + at) for at in range(round(share * count)))
        first += round(share * max(counts.values()))  # each release gets problems of its own
    return draws


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ([f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows)
    head = f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}\n"
    return head + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _counts(heading: str, groups: Sequence[str], outcomes: Sequence[Outcome], total: bool) -> str:
    names = [outcome.name for outcome in outcomes]
    found = Counter(zip(groups, names, strict=True))
    rows = [
        [group, size, *(found[group, name] for name in OUTCOMES)]
        for group, size in Counter(groups).items()
    ]
    rows += [["**All**", len(names), *map(names.count, OUTCOMES)]] if total else []
    return _table([heading, "Fits", *map(_capital, OUTCOMES)], rows)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Judge random problems against a live R, and print the counts as Markdown. "
        "It exits with 1 if any mismatch is neither excused nor a listed difference."
    )
    add = parser.add_argument
    add("--releases", nargs="*", metavar="V", help="judge reference=V (default: all twelve)")
    add("--fits", type=int, help="how many, in all or for each release")
    add("--first", type=int, default=100_000, help="the first seed")
    add("--source", choices=SOURCES, help="draw only these")
    add("--shuffles", type=int, default=MOST_SHUFFLES, help="the most to try for an excuse")
    add("--jobs", type=int, help="processes (default: one a core)")
    add("--verbose", action="store_true", help="list all that do not match")
    return parser.parse_args()


def main() -> int:
    options = _options()
    draws, families, outcomes = _draws(options), [], []
    for release in {draw.release for draw in draws} - {None, releases.RELEASES[-1]}:
        releases.install(release)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        results = pool.map(partial(judge_draw, options.shuffles), draws)
        for draw, (family, outcome) in zip(tqdm(draws, disable=None), results, strict=True):
            families.append(family)
            outcomes.append(outcome)
            if outcome.name == "failed" or (options.verbose and outcome.name != "matched"):
                where = " ".join(str(part) for part in draw if part is not None)
                tqdm.write(f"{where}, {family}: {': '.join(filter(None, outcome))}", sys.stderr)

    if options.releases is None:
        print(_counts("Data", [draw.source for draw in draws], outcomes, total=True))
        print(_counts("Family", families, outcomes, total=False))
    else:
        print(_counts("Release", [draw.release for draw in draws], outcomes, total=True))
    kinds = Counter(each[:2] for each in outcomes if each.name not in ("matched", "both refuse"))
    rows = [[_capital(name), kind, count] for (name, kind), count in sorted(kinds.items())]
    print(_table(["Outcome", "Kind", "Fits"], rows))
    return int(any(outcome.name == "failed" for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
