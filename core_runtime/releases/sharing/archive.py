"""A release as one object: an uncompressed zip file of its folder."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from core_runtime.errors import IntegrityError
from core_runtime.release_format.attestation import ATTESTATION_FILE, read_attestation
from core_runtime.release_format.public_keys import PREFIX


def release_key(candidate: str, signer: str) -> str:
    """One candidate may be signed by several keys, and a ledger entry names which."""
    return f"releases/{candidate}-{signer.removeprefix(PREFIX)[:16]}.zip"


def packed(folder: Path) -> bytes:
    """Only the signed files. The same release always gives the same bytes."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in sorted((ATTESTATION_FILE, *read_attestation(folder).files)):
            archive.writestr(zipfile.ZipInfo(name), (folder / name).read_bytes())
    return content.getvalue()


def unpacked_files(content: bytes, place: str) -> Mapping[str, bytes]:
    """Nothing in it is trusted yet, so it may neither name a path outside its folder nor grow as it is read."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
            paths = [PurePosixPath(one.filename) for one in members]
            folders = {folder for path in paths for folder in path.parents}
            if any(path.is_absolute() or ".." in path.parts or "\\" in str(path) or path in folders for path in paths):
                raise zipfile.BadZipFile("it names a path that no release has")
            if any(one.compress_type for one in members) or sum(one.compress_size for one in members) > len(content):
                raise zipfile.BadZipFile("it is compressed")
            return {one.filename: archive.read(one) for one in members}
    except (zipfile.BadZipFile, EOFError, ValueError, RuntimeError) as error:
        raise IntegrityError(f"{place}: is damaged ({error}).") from error
