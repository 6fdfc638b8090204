# uv installs the locked dependencies. It has its own virtual environment, so that a machine
# needs only Python and make.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --locked

.PHONY: run test lint benchmark

run: $(UV)
	$(RUN) --no-dev --extra notify pennant serve --demo-if-offline $(ARGS)

test: $(UV)
	$(RUN) pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

benchmark: $(UV)
	$(RUN) python -m benchmarks $(ARGS)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet 'uv>=0.14,<1'
