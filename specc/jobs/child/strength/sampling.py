"""Chooses the inputs on which strength is measured, from those that a search has tried."""

from specc.search.engine import Search

FROM_CORPUS = 50  # Each of these reached something new in the code or in the spec.
FROM_ALL = 70
LONGEST_INPUT = 1000  # In characters. A longer input is slow, and nobody could read a result for it.


def sample_of(search: Search) -> list[str]:
    """Valid inputs as they are stored, evenly spread over the search."""
    texts: list[str] = []
    for cases, count in ((search.corpus, FROM_CORPUS), (search.returned, FROM_ALL)):
        chosen = (cases[index * len(cases) // count] for index in range(count)) if cases else ()
        texts += map(search.stored, chosen)
    distinct = list(dict.fromkeys(texts))
    return [text for text in distinct if len(text) <= LONGEST_INPUT] or sorted(distinct, key=len)[:1]
