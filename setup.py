"""Finds the packages under all three source roots; a written list would silently drop new ones."""

from setuptools import find_namespace_packages, find_packages, setup

packages = [name for root in ("src", "data_modules", "renderer_cuda") for name in find_packages(root)]
presets = [f"playerface.experiments.{name}" for name in find_namespace_packages("experiments", exclude=["__*"])]
setup(packages=[*packages, "playerface.experiments", *presets])
