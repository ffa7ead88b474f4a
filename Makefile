PYTHON ?= python3
VENV ?= .venv
COMMA := ,
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt
# With ROS 2 sourced its own rclpy is used, which needs the system's Python packages.
EXTRAS := test$(if $(ROS_DISTRO),,$(COMMA)ros)
FIRE := $(VENV)/rescue-gridworld-2

.PHONY: run test lint benchmark

run: $(VENV)/installed
	$(BIN)/pbrms bringup $(ARGS)

test: lint $(FIRE)
	$(BIN)/python -m pytest
	PYTHONPATH="$(abspath $(FIRE)):$$PYTHONPATH" $(BIN)/python -m pytest test/worlds -m release

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/installed
	$(BIN)/python benchmarks/step.py $(ARGS)

$(VENV)/installed: setup.py constraints.txt
	$(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) $(VENV)
	$(PIP) --editable ".[$(EXTRAS)]"
	touch $@

# The two releases share an import name, so the second one gets a folder of its own.
$(FIRE): | $(VENV)/installed
	$(BIN)/python -m pip install --no-deps --target $@ rescue-gridworld==2.0.1

-include gazebo.mk
