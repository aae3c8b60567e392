PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
ROS_WHEELS ?= requirements/ros-jazzy.txt
STAND_IN ?= requirements/ros-stand-in.txt
PYTEST := $(BIN)/python -m pytest -n 2 --dist worksteal
FULLY_COVERED := test/failsafe test/leak test/bounding
# Asked from another folder, because launch/ and test/ here would import as packages.
HAS_ROS := $(shell cd / && $(PYTHON) -c 'import rclpy' 2>/dev/null && echo yes)

.PHONY: demo test system-test lint bench docs

demo: $(VENV)/run.stamp
	$(BIN)/geofence-guard demo --report demo.html

test: $(VENV)/test.stamp
	$(PYTEST) $(FULLY_COVERED) --cov --cov-report term-missing:skip-covered
	$(PYTEST) $(addprefix --ignore ,$(FULLY_COVERED) test/system)

system-test: $(VENV)/test.stamp
	$(BIN)/python -m pytest test/system

lint: $(VENV)/lint.stamp
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/bench.stamp $(VENV)/numpy1
	$(BIN)/python -m benchmarks
	$(VENV)/numpy1/bin/python -m benchmarks.planner --scenes 0

docs: $(VENV)/run.stamp
	$(BIN)/python -m docs.make_reference

$(VENV)/run.stamp: setup.py $(ROS_WHEELS)
	$(PYTHON) -m venv $(if $(HAS_ROS),--system-site-packages) $(VENV)
	$(INSTALL) --editable . $(if $(HAS_ROS),,--requirement $(ROS_WHEELS))
	touch $@

$(VENV)/test.stamp: $(VENV)/run.stamp $(STAND_IN)
	$(INSTALL) --editable '.[test]' $(if $(HAS_ROS),,--requirement $(STAND_IN))
	touch $@

$(VENV)/%.stamp: requirements/%.txt $(VENV)/test.stamp
	$(INSTALL) --requirement $<
	touch $@

# The route search's peer needs numpy 1, and the monitor's peer numpy 2.
$(VENV)/numpy1:
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet --editable . extremitypathfinder==2.7.2
