"""Run the timings and print their tables. Nothing else should be using the machine."""

import argparse

import pandas as pd

from ..pages import markdown, publish
from . import fixed, refits, scale, stock, survey

TABLES = {
    "default": refits.default_call,
    "threads": refits.own_threads,
    "refits": refits.table,
    "search": refits.search,
    "fixed": fixed.table,
    "stock": stock.table,
    "scale": scale.table,
    "survey": survey.table,
}


def main():
    parser = argparse.ArgumentParser(description="Time the package beside its fastest peers.")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--write", action="store_true", help="put the tables in the docs")
    args = parser.parse_args()
    for name in args.only:
        text = markdown(pd.DataFrame(TABLES[name]()))
        print(f"\n## {name}\n\n{text}", flush=True)
        if args.write:
            publish("speed.md", name, text)


if __name__ == "__main__":
    main()
