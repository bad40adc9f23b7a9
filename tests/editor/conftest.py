import io

import pytest


@pytest.fixture(scope="session")
def photo_file(portraits):
    portraits[0][0].save(file := io.BytesIO(), "PNG")
    return file.getvalue()
