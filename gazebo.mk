# Gazebo is not on PyPI, so it gets an environment of its own from conda-forge (about 5 GB).
GAZEBO ?= .venv-gazebo
CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda; true))
# With an older sqlite the physics plug-in fails to load, and the robot never moves.
GAZEBO_PACKAGES := python=3.11 pip gz-sim=10 gz-transport-python gz-msgs-python mesalib "sqlite>=3.50"
# It has its own Python and ROS wheels, which must not pick up those of a sourced ROS 2.
ALONE := env -u PYTHONPATH -u LD_LIBRARY_PATH -u _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: gazebo test-gazebo gazebo-interfaces

gazebo: gazebo-interfaces
	$(ALONE) $(GAZEBO)/bin/pbrms gazebo --json $(ARGS)

test-gazebo: gazebo-interfaces
	$(ALONE) $(GAZEBO)/bin/python -m pytest test/gazebo

gazebo-interfaces: $(GAZEBO)/installed
	$(ALONE) $(GAZEBO)/bin/pbrms interfaces

$(GAZEBO)/bin/gz:
	$(if $(CONDA),,$(error Gazebo is installed from conda-forge, which needs micromamba or conda on the PATH))
	$(CONDA) create --yes --prefix "$(abspath $(GAZEBO))" --override-channels --channel conda-forge $(GAZEBO_PACKAGES)

$(GAZEBO)/installed: setup.py constraints.txt | $(GAZEBO)/bin/gz
	$(ALONE) $(GAZEBO)/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[ros]" pytest hypothesis
	touch $@
