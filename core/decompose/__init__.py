"""Approximate convex decomposition: a few convex hulls that stand in for a concave mesh."""

from .search import ConvexParts, convex_parts, convex_parts_job
