"""Where this copy of specc was installed from. Its name on PyPI belongs to another project."""

import json
from urllib.parse import urlsplit, urlunsplit


def install_source() -> str | None:
    """A URL from which pip can install this copy again, without credentials. None if pip kept no record."""
    from importlib import metadata  # It is slow to import, and most commands do not need it.

    # A checkout on the import path may have metadata of its own, which has no such record.
    records = (found.read_text("direct_url.json") for found in metadata.distributions(name="specc"))
    text = next(filter(None, records), None)
    if text is None:
        return None
    record = json.loads(text)
    parts = urlsplit(record["url"])
    user, _, host = parts.netloc.rpartition("@")
    # Any other user name may be a token, and so may a query.
    url = urlunsplit((parts.scheme, f"git@{host}" if user == "git" else host, parts.path, "", ""))
    if vcs := record.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"{url}#subdirectory={record['subdirectory']}" if "subdirectory" in record else url
