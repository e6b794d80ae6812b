"""Contact points between bodies that are moved in small steps."""
