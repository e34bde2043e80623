"""`python -m enpath_py`: record an R script's glmnet calls, and replay them without R."""

import argparse
import math
import sys
import warnings
from collections.abc import Sequence

from ._exchange.records.calls import printable
from ._exchange.records.reading import read_record
from ._exchange.records.running import RECORDER, record

_STATUS = (
    "The exit status is 0 for success, 1 if a call is different or there was none to check, and "
    "2 for an error."
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m enpath_py",
        description="Record an R script's glmnet calls, and replay them without R.",
        epilog=_STATUS,
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("record", help="run an R script, and record its glmnet calls")
    command.add_argument("script")
    command.add_argument("record", help="the file to write; it will hold the data")
    command.add_argument("args", nargs="*", help="the script's own arguments, after --")
    command.add_argument("--rscript", default="Rscript", help="the Rscript program to use")
    command.set_defaults(run=_record)
    command = commands.add_parser("replay", help="fit a record's calls here", epilog=_STATUS)
    command.add_argument("record")
    command.set_defaults(run=_replay)
    command = commands.add_parser("recorder", help="write the recorder, for someone who has R")
    command.add_argument("file", nargs="?", default=RECORDER.name)
    command.set_defaults(run=_recorder)
    return parser


def _record(options: argparse.Namespace) -> int:
    calls = record(options.script, options.record, options.rscript, args=options.args)
    print(calls)
    return 0 if calls else 1


def _replay(options: argparse.Namespace) -> int:
    table = read_record(options.record).replay()
    for position, row in table.iterrows():
        here = "" if math.isnan(row.seconds) else f"{row.seconds:.3g} s here, "
        times = f"{here}{row.r_seconds:.3g} s in R"
        print(f"{position:>4} {row.verdict:<9} {printable(row.call)}  ({times})")
        if row.reason:
            print(f"{'':14} {printable(row.reason)}")
    counts = table["verdict"].value_counts()
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "No calls.")
    return int("different" in counts or set(counts.index) <= {"skipped"})


def _recorder(options: argparse.Namespace) -> int:
    with open(options.file, "xb") as file:
        file.write(RECORDER.read_bytes())
    print(f'Begin the script with:\n\nsource({options.file!r})\nrecord_glmnet("calls.rds")')
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: print(f"warning: {text}", file=sys.stderr)
            return int(options.run(options))
    except (OSError, ValueError, RuntimeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
