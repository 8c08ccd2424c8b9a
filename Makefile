PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000

.PHONY: demo serve test test-postgresql lint schema answers keys benchmarks benchmark-site

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	$(BIN)/python -m compileall -q symopt
	touch $@

demo: .venv/installed
	$(BIN)/symopt solve exercises/lecture-1.toml --out out/solutions.html
	$(BIN)/symopt solve exercises/lecture-1.toml --out out/solutions.tex
	$(BIN)/symopt grade exercises/lecture-1.toml exercises/lecture-1-answers.csv --out out/marks
	@echo
	@echo "Worked solutions: out/solutions.html and out/solutions.tex"
	@echo "The class's marks: out/marks/report.html"

serve: export DATABASE_URL =
serve: .venv/installed
	$(BIN)/python exercises/sample_course.py out/course $(PORT)
	$(BIN)/symopt serve out/course --port $(PORT)

test: .venv/installed
	$(BIN)/python -m pytest -q --numprocesses 2

# Debian's pg_virtualenv starts a server of its own, names its port and user in the environment, and removes it again.
test-postgresql: .venv/installed
	TEST_DATABASE_URL=postgresql://localhost/postgres pg_virtualenv -t -o max_connections=400 \
		$(BIN)/python -m pytest -q --numprocesses 2 tests/web

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

schema: .venv/installed
	$(BIN)/symopt schema > sheet.schema.json

answers: .venv/installed
	PYTHONPATH=tests $(BIN)/python -m typists 1000000

keys: .venv/installed
	PYTHONPATH=tests $(BIN)/python -m pairs 20000

benchmarks: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev,benchmarks]"
	for name in solving calculus grading arrays matrices scale startup; do $(BIN)/python benchmarks/$$name.py || exit 1; done

benchmark-site: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev,benchmarks]"
	$(BIN)/python benchmarks/site.py
