"""Collecting a forum: which pages to read, decided by what was learned of its site."""
