"""`verdag watch`: judges each run of a server as it ends, and tells of each false green once.

`watcher` polls, and stores each verdict with its notices in one transaction. `delivery` sends them from there.
"""
