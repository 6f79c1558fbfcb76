import gzip

import pytest


@pytest.fixture
def write_directory(tmp_path):
    def write_files(contents):
        for name, content in contents.items():
            path = tmp_path / "novels2024" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            data = (content or f"The plant in {name} grew.").encode()
            path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / "novels2024"

    return write_files
