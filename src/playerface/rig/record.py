"""A record of tensors that follows `.to(device)` and stays out of checkpoints."""

from dataclasses import dataclass, fields

from torch import nn


@dataclass(eq=False, repr=False)
class TensorRecord(nn.Module):
    """Each field of a subclass, itself a `dataclass(eq=False, repr=False)`, becomes a non-persistent buffer."""

    def __post_init__(self) -> None:
        super().__init__()
        for field in fields(self):
            self.register_buffer(field.name, self.__dict__.pop(field.name), persistent=False)
