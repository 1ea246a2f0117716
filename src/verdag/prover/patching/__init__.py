"""A repair as a change to the user's file, as code to paste, and in words. Only `rewrite` and below import libcst."""
