"""Finding clips: by name, by description and by likeness. Numpy alone, so the web process may import it."""
