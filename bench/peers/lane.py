"""A driver's only way out: the loopback endpoint that bench/race/python.ts opens for each job."""

import json
import sys
from http.client import HTTPConnection

# With no failure left, or every answer cached, a peer's loop spends nothing and would never reach its budget.
MOST_STEPS = 100


class Lane:
    def __init__(self, job):
        self.body = job["body"]
        self.seed = job["seed"]
        self.train = list(range(job["train"]))
        self.val = list(range(job["train"], job["train"] + job["val"]))
        self._connection = HTTPConnection("127.0.0.1", job["port"])
        self._steps = 0

    def _post(self, path, value):
        self._connection.request("POST", path, json.dumps(value).encode())
        response = self._connection.getresponse()
        if response.status != 200:
            raise RuntimeError(response.read().decode())
        return json.load(response)

    def score(self, batches):
        """Grades each (skill body, task ids) pair, all at once."""
        return self._post("/score", batches)

    def complete(self, prompts):
        """The optimizer model's replies, all at once."""
        return self._post("/complete", prompts)

    def choose(self, body):
        self._post("/choose", body)

    def should_stop(self):
        self._steps += 1
        return self._steps > MOST_STEPS or self._post("/out-of-budget", None)


def serve(search):
    """Runs one job for each line of input, and answers each with a line."""
    for line in sys.stdin:
        job = json.loads(line)
        search(Lane(job), **job["settings"])
        print("done", flush=True)
