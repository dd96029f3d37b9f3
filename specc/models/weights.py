"""Finding a local model's weights: a file, the cache, or Hugging Face."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.utils import tqdm, validate_repo_id  # type: ignore[attr-defined]

from specc.findings import SpeccError
from specc.models.base import StatusCallback, failure
from specc.models.message_text import excerpt

PREFERRED = "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
QUANTISATIONS = ("q4_k_m", "q4_0", "q8_0", "")
"""The suffixes of GGUF files' names, best first."""
LARGE = 10**7
"""Bytes. Smaller downloads are not reported."""
_CONFIGURATION = ("config.json", "tokenizer.json", "tokenizer_config.json")
_USE_A_FILE = "download a GGUF file and pass --model local:FILE.gguf"


@dataclass(frozen=True)
class Weights:
    name: str
    """For people and evidence, with no local path."""
    path: Path


def find_weights(source: str, progress: StatusCallback) -> Weights:
    """The weights that follow `local:`, or the default ones when nothing does."""
    if source.lower().endswith(".gguf"):
        path = Path(source).expanduser()
        if not path.is_file():
            raise failure("model-not-found", f"there is no file {source}", "give the path of a GGUF file")
        return Weights(path.name, path)
    if source:
        return _from_hub(source, progress)
    try:
        return _from_hub(PREFERRED, progress)
    except SpeccError as error:
        if error.findings[0].rule != "model-unavailable":
            raise
        progress(f"{error}; using {FALLBACK} instead")
    return _from_hub(FALLBACK, progress)


def _from_hub(repository: str, progress: StatusCallback) -> Weights:
    """Each repository has a folder in the cache, where a GGUF file appears only once it is whole."""
    folder = Path(hub.constants.HF_ASSETS_CACHE, "specc", repository.replace("/", "--"))
    try:
        validate_repo_id(repository)
        if not any(folder.glob("*.gguf")):
            listing = hub.model_info(repository, timeout=10).siblings or []
            files = sorted(file.rfilename for file in listing if "/" not in file.rfilename)
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                if not any(folder.glob("*.gguf")):  # another build may have held the lock
                    _fetch(repository, files, folder, progress)
    except SpeccError:
        raise
    except Exception as error:  # the hub's client passes on those of several HTTP libraries
        raise _download_error(error, repository, folder) from None
    path = min(folder.glob("*.gguf"))
    return Weights(f"{repository}/{path.name}", path)


def _fetch(repository: str, files: list[str], folder: Path, progress: StatusCallback) -> None:
    def download(name: str, into: Path) -> None:
        size = hub.get_hf_file_metadata(hub.hf_hub_url(repository, name)).size or 0
        if size >= LARGE:
            progress(f"downloading {repository}/{name} ({size / 1e6:,.0f} MB) to {into}")
        hub.hf_hub_download(repository, name, local_dir=into, tqdm_class=_bar(size, progress))

    whole = [name for name in files if "-of-" not in name and "mmproj" not in name]
    for suffix in QUANTISATIONS:
        for name in whole:
            if name.lower().endswith(f"{suffix}.gguf"):
                download(name, folder)
                return

    from specc.models.convert import convert, convertible

    source = folder / "source"
    tensors = [name for name in files if Path(name).match("model*.safetensors")]
    complete = tensors and set(files) >= set(_CONFIGURATION)
    if complete:
        for name in _CONFIGURATION:
            download(name, source)
    if not complete or not convertible(source):
        message = f"{repository} has no whole GGUF file, and specc converts only models of the SmolLM2 kind"
        raise failure("model-unsupported", message, f"name a GGUF repository, or {_USE_A_FILE}")
    for name in tensors:
        download(name, source)
    progress(f"converting {repository} to GGUF, once")
    convert(source, source / "unfinished", progress)
    (source / "unfinished").replace(folder / "q4_0.gguf")
    shutil.rmtree(source)


def _bar(size: int, progress: StatusCallback) -> type[tqdm]:
    """A progress bar that draws nothing, and reports each tenth of a large file.

    A Xet download makes two bars, for the bytes received and the bytes written, so they share the count.
    """
    tenths_reported = 0.0

    class Bar(tqdm):
        n: float

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            nonlocal tenths_reported
            self.n += n or 0
            if size >= LARGE and 10 * self.n // size > tenths_reported:
                tenths_reported = 10 * self.n // size
                progress(f"downloaded {self.n / 1e6:,.0f} of {size / 1e6:,.0f} MB")

    return Bar


def _download_error(error: Exception, repository: str, folder: Path) -> SpeccError:
    if isinstance(error, hub.errors.HFValidationError):
        message = f"{repository} is neither a GGUF file nor a Hugging Face name"
        return failure("model-not-found", message, "write local:FILE.gguf or local:OWNER/NAME")
    if isinstance(error, OSError) and error.errno:
        fix = "free some disk space, or set HF_HOME to a writable folder"
        return failure("cache-unwritable", f"cannot store {repository} in {folder}: {error.strerror}", fix)
    status = getattr(getattr(error, "response", None), "status_code", None)
    cause = f"HTTP {status}" if status else excerpt(str(error))
    fix = f"check the name and the network, and HF_TOKEN for a gated model; or {_USE_A_FILE}"
    return failure("model-unavailable", f"cannot download {repository} ({cause})", fix)
