"""`python -m playerface_render.compile_cuda [ARCHITECTURE ...]`: compile and load the CUDA code. Needs no GPU."""

import argparse
import sys

from playerface_render.cuda_build import build_library
from playerface_render.errors import RenderError
from playerface_render.skinning.kernels import SkinningKernels


def main() -> None:
    parser = argparse.ArgumentParser(description="Compile the CUDA sources into the cache, and load the result.")
    parser.add_argument("architectures", nargs="*", type=int, default=[90], help="such as 80; an H100's 90 by default")
    try:
        for architecture in parser.parse_args().architectures:
            library = build_library("skinning", architecture)
            SkinningKernels(library)
            print(f"Loaded {library}")
    except RenderError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
