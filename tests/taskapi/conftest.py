from tests.support.operating import desk

__all__ = ["desk"]
