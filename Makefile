PYTHON ?= python3
VENV ?= .venv
JOBS ?= 2
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable
FIRE := $(VENV)/rescue-gridworld-2

.PHONY: run test lint benchmark interfaces

run: interfaces
	$(BIN)/pbrms bringup $(ARGS)

test: lint interfaces $(FIRE)
	$(BIN)/python -m pytest --numprocesses $(JOBS) --dist loadfile
	PYTHONPATH="$(abspath $(FIRE))$${PYTHONPATH:+:$$PYTHONPATH}" $(BIN)/python -m pytest test/worlds test/manual test/nodes test/reports -m release

lint: $(VENV)/for-testing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# This builds only if msg/ or action/ has changed.
interfaces: $(VENV)/for-running
	$(BIN)/pbrms interfaces

benchmark: $(VENV)/for-running
	$(BIN)/python benchmarks/step.py $(ARGS)

# With ROS 2 sourced, its own rclpy is used, and that needs the system's Python packages.
$(VENV)/for-running: setup.py constraints.txt
	$(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) $(VENV)
	$(INSTALL) ".$(if $(ROS_DISTRO),,[ros])"
	touch $@

$(VENV)/for-testing: $(VENV)/for-running
	$(INSTALL) ".[test]"
	touch $@

# The two releases share an import name, so the second one gets a folder of its own.
$(FIRE): | $(VENV)/for-running
	$(BIN)/python -m pip install --no-deps --target $@ rescue-gridworld==2.0.1

include gazebo.mk
