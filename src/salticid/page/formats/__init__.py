"""Telling a body's format, and reading those that are not HTML or plain text."""
