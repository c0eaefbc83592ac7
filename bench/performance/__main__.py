import argparse

from . import __doc__ as description
from . import against_blas, against_pytorch, modelled, own_costs
from .page import TABLES, rewrite

__all__ = ["against_blas", "against_pytorch", "modelled", "own_costs"]  # importing them fills TABLES

parser = argparse.ArgumentParser(prog="performance", description=description)
parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"only these, of: {', '.join(TABLES)}")
names = parser.parse_args().tables
if unknown := [name for name in names if name not in TABLES]:
    parser.error(f"there is no table {unknown[0]!r}; the tables are {', '.join(TABLES)}")
for name in names or TABLES:
    print(f"Measuring {name}", flush=True)
    rewrite(name, TABLES[name]())
