"""Seeded random networks, compared with float64 by every route. `scripts/random_networks.py` runs any seeds."""
