"""The sandbox job of `bench.proofs`."""

import gc

from specc.jobs.child.symbolic.job import symbolic


def prove_each(payloads, channel):
    """Run the job of the `symbolic` check on many programs in one process. It sends a reply for each."""
    for payload in payloads:
        gc.freeze()  # The check collects garbage before each path, which is slow if earlier programs count.
        symbolic(payload, channel)
