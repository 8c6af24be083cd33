"""Compiled inner loops that the statistics share.

numba's disk cache misses edits to a kernel that another file's kernel calls. Delete the cache after one.
"""
