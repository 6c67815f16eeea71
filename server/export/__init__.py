"""A campaign as a data set. `writing.export` is the entry point; `options` and `formats` are light to import."""
