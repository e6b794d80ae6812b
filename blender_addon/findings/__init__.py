"""The one home of results: running a scan, keeping it, and showing it."""
