"""Keepaway, three against two: a simulator, a client for rcssserver, and keepers run by plans."""
