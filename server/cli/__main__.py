"""`python -m earmark.server.cli`, which is how `serve` starts its worker."""

from earmark.server.cli import main

if __name__ == "__main__":
    main(prog_name="earmark")
