"""Fetch from hosts that have credentials: log in, keep the session, and notice when it is lost."""
