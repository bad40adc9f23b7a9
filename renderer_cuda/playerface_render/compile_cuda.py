"""`python -m playerface_render.compile_cuda [ARCHITECTURE ...]`: compile and load the CUDA code. Needs no GPU."""

import argparse
import sys

from playerface_render.cuda.build import build_library
from playerface_render.cuda.extension import Extension
from playerface_render.errors import RenderError


def main() -> None:
    parser = argparse.ArgumentParser(description="Compile the CUDA sources into the cache, and load the result.")
    parser.add_argument("architectures", nargs="*", type=int, default=[90], help="such as 80; an H100's 90 by default")
    try:
        for architecture in parser.parse_args().architectures:
            library = build_library(architecture)
            Extension(library)
            print(f"Loaded {library}")
    except RenderError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
