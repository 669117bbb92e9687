"""Scheduling, budgets and commits."""
