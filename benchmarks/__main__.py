"""Install the product, measure it beside its baselines, and print each target as met or missed."""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import install, report
from benchmarks.bench import Bench, Row
from benchmarks.measures import (
    checkout,
    growth,
    headless,
    long_runs,
    queue,
    reviewers,
    snapshot,
    start,
    turn,
    waiting,
)

MEASURES = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        turn,
        headless,
        start,
        reviewers,
        waiting,
        snapshot,
        checkout,
        queue,
        long_runs,
        growth,
    )
}


def main() -> int:
    options = _arguments()
    if sys.platform != "linux":
        sys.exit("The benchmark reads /proc, so it runs only on Linux.")
    _tell("installing")
    cache = options.cache.resolve()
    cao = install.cao(cache) if options.cao else None
    bench = Bench(install.product(cache), cao, options.effort)
    machine = report.machine(bench.programs)
    rows: list[Row] = []
    for name in options.measures or MEASURES:
        _tell(f"measuring: {name}")
        # Linux counts a parent's peak memory towards its child's, so each starts from a small one.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            rows += fresh.submit(MEASURES[name].measure, bench).result()
    print(f"\n{machine}\n\n{report.table(rows)}")
    return int(any(row.met is False for row in rows))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=f"{__doc__} Exits 1 when one is missed.",
    )
    parser.add_argument(
        "measures", nargs="*", metavar="MEASURE", help=f"{', '.join(MEASURES)} (default: all)"
    )
    parser.add_argument(
        "--cao", action="store_true", help=f"also time a turn of {install.CAO_RELEASE}"
    )
    parser.add_argument(
        "--effort", type=float, default=1.0, help="scale the samples and waits (default 1)"
    )
    parser.add_argument(
        "--cache",
        type=Path,
        default=install.cache_folder(),
        help="the folder for the virtual environments (default %(default)s)",
    )
    options = parser.parse_args()
    if unknown := [name for name in options.measures if name not in MEASURES]:
        parser.error(f"there is no measure '{unknown[0]}'; use {', '.join(MEASURES)}")
    if not 0 < options.effort <= 100:
        parser.error("--effort must be above 0, and at most 100")
    return options


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
