"""Compares two CSV files on `id` with datacompy on Polars. Prints how many rows differ, or with --keys which."""
import json
import os
import resource
import sys

import polars
from datacompy.polars import PolarsCompare

comparison = PolarsCompare(polars.read_csv(sys.argv[1]), polars.read_csv(sys.argv[2]), join_columns="id")
alone = [comparison.df1_unq_rows, comparison.df2_unq_rows]
if "--keys" in sys.argv:
    print(json.dumps([str(key) for rows in [comparison.all_mismatch(), *alone] for key in rows["id"]]))
else:
    print(len(comparison.intersect_rows) - comparison.count_matching_rows() + sum(map(len, alone)))
os.write(3, json.dumps({"peakBytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024}).encode())
