"""Campaigns with simulated players, in memory, through the product's own rules, dealing, consensus and training.

Only `world` and `players` know the truth and the error rates. Every figure that comes from here is simulated.
"""
