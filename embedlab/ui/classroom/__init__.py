"""Classroom mode: passcode authentication, and a private workspace for each visitor."""
