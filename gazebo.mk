# Gazebo is not on PyPI, so it gets an environment of its own from conda-forge (about 4 GB).
GAZEBO ?= .venv-gazebo
CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda; true))
# With an older sqlite the physics plug-in fails to load, and the robot never moves.
GAZEBO_PACKAGES := python=3.11 pip gz-sim=10 gz-transport-python gz-msgs-python mesalib "sqlite>=3.50"

.PHONY: gazebo test-gazebo

gazebo: $(GAZEBO)/installed
	$(GAZEBO)/bin/pbrms gazebo --json $(ARGS)

test-gazebo: $(GAZEBO)/installed
	$(GAZEBO)/bin/python -m pytest test/gazebo

$(GAZEBO)/bin/gz:
	$(if $(CONDA),,$(error Gazebo is installed from conda-forge, which needs micromamba or conda on the PATH))
	$(CONDA) create --yes --prefix "$(abspath $(GAZEBO))" --override-channels --channel conda-forge $(GAZEBO_PACKAGES)

$(GAZEBO)/installed: setup.py constraints.txt | $(GAZEBO)/bin/gz
	$(GAZEBO)/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[ros]" pytest hypothesis
	touch $@
