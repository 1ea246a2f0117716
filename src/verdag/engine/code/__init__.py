"""Stores a project's code as versions, and follows the changes that are made to it."""
