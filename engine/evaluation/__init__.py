"""The papers' experiments on any collection. Each gives a `Report`, which can be written as text, JSON or a page."""
