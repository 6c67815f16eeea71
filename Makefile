# make run [MUSIC=folder] [HOST=0.0.0.0] [PORT=8000]    serve a game: on generated music, or on your own
# make test                                             the linters and all tests

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Set here, because some shells export HOST as the machine's name; only `make run HOST=...` opens the server to others.
HOST = 127.0.0.1
PORT = 8000
SERVE = --host "$(HOST)" --port "$(PORT)"

# The folder reaches the shell as a variable, so that any name works. Make does not expand a leading ~.
export EARMARK_MUSIC = $(if $(filter ~/%,$(firstword $(value MUSIC))),$(subst ^~,$(HOME),^$(value MUSIC)),$(value MUSIC))

.PHONY: run test lint

run: $(VENV)/.runs
ifdef MUSIC
	$(BIN)/earmark import audio -- "$$EARMARK_MUSIC"
	$(BIN)/earmark serve $(SERVE)
else
	$(BIN)/earmark demo $(SERVE)
endif

test: lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/.tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Earmark needs Python 3.11 or newer: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runs: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	@touch $@

$(VENV)/.tests: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[test]"
	@touch $@ $(VENV)/.runs
