"""An ONNX graph as a PyTorch network, through which a loss can pass its gradient quickly."""

import warnings

import onnx
import onnx2torch
from onnx2torch.node_converters.activations import OnnxPReLU
from torch import Tensor, nn
from torch.nn import functional as F

# onnx2torch's Slice indexes with a list.
warnings.filterwarnings("ignore", "Using a non-tuple sequence", module="onnx2torch")


class _FrozenPReLU(OnnxPReLU):
    """PyTorch's own also works out the slopes' gradient, which takes half of a backward pass on a CPU."""

    def forward(self, input_tensor: Tensor, slope: Tensor) -> Tensor:
        if not input_tensor.requires_grad:
            return super().forward(input_tensor, slope)
        return input_tensor.relu().lerp(input_tensor, slope.to(input_tensor.dtype))


class _StridedDepthwise(nn.Module):
    """On a CPU its backward pass is twenty times faster if every position is computed, and some are dropped."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.weight, self.bias = convolution.weight, convolution.bias
        self.stride, self.padding, self.dilation = convolution.stride, convolution.padding, convolution.dilation

    def forward(self, features: Tensor) -> Tensor:
        dense = features.requires_grad and features.device.type == "cpu"
        stride = 1 if dense else self.stride
        result = F.conv2d(features, self.weight, self.bias, stride, self.padding, self.dilation, features.shape[1])
        return F.avg_pool2d(result, 1, self.stride) if dense else result


def as_network(graph: onnx.ModelProto) -> nn.Module:
    network = onnx2torch.convert(graph).eval().requires_grad_(False)
    for name, layer in list(network.named_children()):
        if isinstance(layer, OnnxPReLU):
            setattr(network, name, _FrozenPReLU())
        elif isinstance(layer, nn.Conv2d) and layer.groups == layer.in_channels > 1 and max(layer.stride) > 1:
            setattr(network, name, _StridedDepthwise(layer))
    return network
