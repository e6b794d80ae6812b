"""Settle: let movers fall, tip and roll until they are at rest."""
