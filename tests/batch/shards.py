"""Reading tar shards as WebDataset does, but with nothing forgiven."""

import itertools
import tarfile
from urllib.parse import unquote


def read_shards(folder):
    """Each asset's files, by its name and their endings."""
    samples = {}
    for path in sorted(folder.glob("*.tar")):
        with tarfile.open(path, "r|") as tar:
            members = [
                (*member.name.split(".", 1), tar.extractfile(member).read()) for member in tar
            ]
            assert path.read_bytes()[tar.offset :] == bytes(1024), f"{path} has a bad end"
        assert members, f"{path} is empty"
        for key, group in itertools.groupby(members, lambda member: member[0]):
            name = unquote(key, errors="surrogateescape")
            files = [member[1:] for member in group]
            assert name not in samples and len(dict(files)) == len(files), f"{name} is there twice"
            assert files[-1][0] == "transforms.json", f"{name} is cut short"
            samples[name] = dict(files)
    return samples
