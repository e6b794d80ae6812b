from .queries import push_out, scan
from .records import Body, Finding

__all__ = ["Body", "Finding", "push_out", "scan"]
