"""A model whose replies are kept, so that arms of a benchmark share them and a run can be scored again."""

import json
import time
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from specc.models import Model, Quote, Reply, Request


class Recorded:
    """Caches the replies of `model` in `folder`. The token and CPU counts include cached replies."""

    def __init__(self, model: Model, folder: Path) -> None:
        self.name, self.identity, self.small = model.name, model.identity, model.small
        self.tokens = 0
        self.seconds = 0.0
        """The CPU time, on all cores, that the replies took when they were first asked for."""
        self.waited = 0.0
        """Seconds on the clock, in this run."""
        self._model = model
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def quote(self, request: Request) -> Quote:
        return self._model.quote(request)

    def ask(self, request: Request) -> Reply:
        key = sha256(json.dumps([self.identity, asdict(request)]).encode()).hexdigest()
        path = self._folder / f"{key[:24]}.json"
        if not path.exists():
            clock, cpu = time.perf_counter(), time.process_time()
            reply = self._model.ask(request)
            record = {"request": asdict(request), "reply": asdict(reply), "cpu": time.process_time() - cpu}
            path.write_text(json.dumps(record, indent=1), "utf-8")
            self.waited += time.perf_counter() - clock
        record = json.loads(path.read_bytes())
        reply = Reply(**record["reply"])
        self.tokens += reply.tokens_in + reply.tokens_out
        self.seconds += record["cpu"]
        return reply

    def close(self) -> None:
        self._model.close()
