"""What a secret looks like. Every place that stores or shows text masks it with this package.

names    the names whose values are secrets
forms    the ways in which a secret is written once it is quoted or encoded
signs    how a secret that nobody told us of gives itself away
secrets  puts these together, for text and for nested values
records  applies that to a line of a log
"""

from verdag.masking.names import is_secret, is_sensitive, mentions_a_name
from verdag.masking.secrets import MASK, SHORTEST_UNMISTAKABLE, Secrets, hidden, may_hold_secret

__all__ = [
    "MASK",
    "SHORTEST_UNMISTAKABLE",
    "Secrets",
    "hidden",
    "is_secret",
    "is_sensitive",
    "may_hold_secret",
    "mentions_a_name",
]
