"""Puts the pages, the sockets and the worker together, and serves them."""
