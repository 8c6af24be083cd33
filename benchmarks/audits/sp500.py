"""Moving averages on a file of the S&P 500, before and after 1985: python -m benchmarks.audits.sp500 SP500.csv"""

import sys

import nullsift
from benchmarks.audits.searches import crossovers

for dates in ({"last_date": "1984-12-31"}, {"first_date": "1985-01-01"}):
    print(nullsift.audit(crossovers, sys.argv[1], "buy_and_hold", **dates), end="\n\n")
