"""Searches as people run them. Each is a function of a generator that gives the arguments of `nullsift.check`.

Those marked `edge` hold a strategy with a true t of 6 or more. The rest hold none. Those marked `real` read public
files from the folder that NULLSIFT_REAL_DATA names.
"""
