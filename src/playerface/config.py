"""Settings are merged here and nowhere else: a dataclass's defaults, then presets, then the command line."""

from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar, cast

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from playerface.errors import PlayerfaceError

Settings = TypeVar("Settings")
_PACKAGE = Path(str(resources.files("playerface")))
# A wheel has the presets inside the package; a checkout has them at its top.
_PRESETS = _PACKAGE / "experiments" if (_PACKAGE / "experiments").is_dir() else _PACKAGE.parents[1] / "experiments"


def preset_names() -> list[str]:
    return sorted(path.relative_to(_PRESETS).with_suffix("").as_posix() for path in _PRESETS.glob("*/*.yaml"))


def read_preset(name: str, derived: Sequence[Path] = ()) -> DictConfig:
    """A shipped preset or a YAML file, laid over the one that its `base` key names."""
    path = _PRESETS / f"{name}.yaml" if name in preset_names() else Path(name)
    if not path.is_file():
        raise PlayerfaceError(f"{name}: neither a file nor one of the presets {', '.join(preset_names())}")
    if path.resolve() in derived:
        raise PlayerfaceError(f"{path}: is its own base")
    try:
        with path.open("rb") as file:
            preset = OmegaConf.load(file)
        if not isinstance(preset, DictConfig):
            raise PlayerfaceError(f"{path}: a preset is a mapping of keys to values")
        base = preset.pop("base", None)
        if base is None:
            return preset
        beside = path.parent / str(base)
        under = read_preset(str(beside if beside.is_file() else base), [*derived, path.resolve()])
        return cast(DictConfig, OmegaConf.merge(under, preset))
    except (yaml.YAMLError, OmegaConfBaseException, OSError) as error:
        raise PlayerfaceError(f"{path}: {' '.join(str(error).split())}") from error


def build(schema: type[Settings], values: DictConfig | dict[str, Any], overrides: Sequence[str] = ()) -> Settings:
    try:
        merged = OmegaConf.structured(schema)
        _thaw(merged)
        merged.merge_with(values)
        for override in overrides:
            key, equals, text = override.partition("=")
            if not equals:
                raise PlayerfaceError(f"{override}: expected key=value")
            if isinstance(OmegaConf.select(merged, key), str):  # YAML would turn a folder called 001 into 1
                OmegaConf.update(merged, key, text.replace("${", "\\${"))
            else:
                merged.merge_with_dotlist([override])
        return cast(Settings, OmegaConf.to_object(merged))
    except OmegaConfBaseException as error:
        raise PlayerfaceError(f"{error.full_key or 'settings'}: {str(error).splitlines()[0]}") from error
    except yaml.YAMLError as error:
        raise PlayerfaceError(f"{override}: the value is not valid YAML") from error


def _thaw(node: DictConfig) -> None:
    """OmegaConf makes every frozen dataclass read-only, which would refuse the merge."""
    OmegaConf.set_readonly(node, False)
    for child in node.values():
        if isinstance(child, DictConfig):
            _thaw(child)
