# Targets set up and use .venv/. With PYTHON=/path/to/python they use that environment and install nothing.
.DEFAULT_GOAL := help
.PHONY: help setup test lint train-pokerface asset-tools rig asset-stores encoder parser stylist starter ablations

ifdef PYTHON
ENVIRONMENT :=
export PYTHONPATH := $(CURDIR)/src:$(CURDIR)/data_modules:$(CURDIR)/renderer_cuda$(if $(PYTHONPATH),:$(PYTHONPATH))
else
PYTHON := .venv/bin/python
ENVIRONMENT := .venv/installed
endif
PLAYERFACE = "$(PYTHON)" -m playerface

help: ## List the targets
	@grep -hE '^[a-z-]+:.*##' Makefile | sed -E 's/:.*## /\t/' | expand -t 18

.venv/installed: setup.cfg
	python3 -c 'import sys; sys.version_info >= (3, 11) or sys.exit("playerface needs python3 to be 3.11 or newer")'
	python3 -m venv .venv
	.venv/bin/python -m pip install -e '.[dev]'
	touch $@

setup: $(ENVIRONMENT) ## Install everything into .venv/

test: setup ## Run the tests [ARGS="pytest options"]
	"$(PYTHON)" -m pytest $(ARGS)

lint: setup ## Check style, types and the order of imports
	"$(PYTHON)" -m ruff check .
	"$(PYTHON)" -m ruff format --check .
	"$(PYTHON)" -m mypy
	"$(PYTHON)" -c 'from importlinter.cli import lint_imports_command; lint_imports_command()'

# Each of these is worked out once, when a recipe first needs it, which is after set-up.
once = $(eval $(1) := $$(shell $(2)))$($(1))
FOUND_GPUS = $(call once,FOUND_GPUS,"$(PYTHON)" -c 'import torch; print(torch.cuda.device_count())')
GPUS ?= $(FOUND_GPUS)
ON_GPU = $(filter-out 0,$(GPUS))
# The checksum of the full path keeps two data sets with one folder name apart.
DATA_NAME = $(shell basename "$(FOLDER)" | tr -c 'A-Za-z0-9\n' -)-$(shell cd "$(FOLDER)" 2>/dev/null && pwd -P | cksum | cut -c1-4)
FOLDER = $(patsubst ~/%,$(HOME)/%,$(DATA))
PRESET ?= pokerface/$(if $(DATA),starter$(if $(ON_GPU),-gpu),rendered)
SIZE ?= $(if $(filter pokerface/cpu pokerface/tiny,$(PRESET)),128,$(if $(filter pokerface/starter%,$(PRESET)),144,256))
IS_STORE = $(shell test -f "$(FOLDER)/store.json" && echo yes)
STORE ?= $(if $(IS_STORE),$(FOLDER),stores/$(DATA_NAME)-$(SIZE))
RUN ?= runs/pokerface/$(basename $(notdir $(PRESET)))$(if $(DATA),-$(DATA_NAME))

train-pokerface: setup ## Prepare and train [DATA=folder] [GPUS=n] [PRESET=name] [RUN=folder] [ARGS="key=value ..."]
	$(if $(DATA),$(if $(IS_STORE),,$(PLAYERFACE) prepare "$(FOLDER)" --out "$(STORE)" --size $(SIZE)))
	$(PLAYERFACE) train "$(PRESET)" "run.dir=$(RUN)" $(if $(DATA),"data.root=$(STORE)") \
		$(if $(ON_GPU),trainer.accelerator=cuda trainer.devices=$(GPUS),trainer.accelerator=cpu) $(ARGS)

# What follows rebuilds the shipped files; docs/networks.md has the inputs.
DLIB ?= /usr/share/dlib/shape_predictor_68_face_landmarks.dat
START ?= shipped
ASSET_EXTRAS := assets,judge

asset-tools: setup
	$(if $(ENVIRONMENT),$(PYTHON) -m pip install -q -e '.[$(ASSET_EXTRAS)]' && $(PYTHON) -m pip install -q --no-deps anny==0.6.2)

rig: asset-tools ## Rebuild the default character [DLIB=68-point predictor]
	"$(PYTHON)" -m playerface.rigging src/playerface/assets/default_rig.safetensors --predictor "$(DLIB)"

asset-stores: asset-tools
	$(if $(and $(CELEBA),$(MASKS),$(SFHQ)),,$(error name the folders CELEBA=, MASKS= and SFHQ=))
	$(PLAYERFACE) prepare "$(CELEBA)" --out stores/assets/celeba --size 144 --landmarks "$(DLIB)"
	$(PLAYERFACE) prepare "$(MASKS)" --out stores/assets/masks --size 144 --landmarks "$(DLIB)"
	$(PLAYERFACE) prepare "$(SFHQ)" --out stores/assets/sfhq --size 144 --landmarks "$(DLIB)"
	$(PLAYERFACE) prepare default-character --out stores/assets/renders --size 144 --count 4000 --seed 1

encoder: asset-stores ## Train the shipped encoder further: CELEBA= MASKS= SFHQ= TEACHER= [START= for scratch]
	$(PLAYERFACE) train recogniser/encoder "model.teacher=$(TEACHER)" "model.start_from=$(START)" \
		data.root=stores/assets/celeba "data.mixed_with=[stores/assets/sfhq,stores/assets/renders]" \
		"data.shares=[52,3,9]" $(ARGS)

parser: asset-stores ## Train the shipped parser further: CELEBA= MASKS= SFHQ= [START= for scratch]
	$(PLAYERFACE) train parser/small "model.start_from=$(START)" data.root=stores/assets/masks \
		"data.mixed_with=[stores/assets/celeba,stores/assets/sfhq,stores/assets/renders]" \
		"data.shares=[8,15,2,7]" $(ARGS)

stylist: asset-stores ## Train the shipped stylist afresh, on the shipped encoder: CELEBA= MASKS= SFHQ=
	"$(PYTHON)" -m playerface.training.stylist stores/assets/celeba "$(CELEBA)" runs/stylist/model.safetensors

starter: asset-stores ## Train the shipped predictor afresh: CELEBA= MASKS= SFHQ=
	$(PLAYERFACE) train pokerface/starter run.dir=runs/starter data.root=stores/assets/celeba \
		"data.mixed_with=[stores/assets/sfhq]" "data.shares=[6,1]" $(ARGS)

ablations: asset-stores ## The paper's Table 2 and Fig. 7, at a small budget: CELEBA= MASKS= SFHQ= LONDON= LFW=
	"$(PYTHON)" tests/benchmarks/ablations.py stores/assets/celeba "$(LONDON)" "$(LFW)" runs/ablations
