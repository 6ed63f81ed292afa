"""SkillOpt-Sleep's own consolidation step and reflection prompt, night after night, on the benchmark's tasks."""

from importlib import import_module

from lane import serve
from skillopt_sleep.backend import CliBackend
from skillopt_sleep.types import ReplayResult, TaskRecord

step = import_module("skillopt_sleep.consolidate")


class Backend(CliBackend):
    def __init__(self, lane):
        super().__init__()
        self.lane = lane

    def _call(self, prompt, *, max_tokens=1024):
        return self.lane.complete([prompt])[0]


def replayed(task, result):
    task.intent = result["request"]
    # In this form, the reflection prompt counts the failures of each criterion over all the tasks.
    reason = "failed: " + ", ".join(failure.replace(",", ";") for failure in result["failures"])
    passed = result["score"] == 1
    return task, ReplayResult(
        id=task.id,
        hard=float(passed),
        soft=result["score"],
        response=result["answer"],
        fail_reason="" if passed else reason,
    )


def replay_batch(backend, tasks, skill, _memory):
    """Takes the place of the peer's thread pool, so that the shared runner and judge get the whole batch at once."""
    [results] = backend.lane.score([(skill, [int(task.id) for task in tasks])])
    return [replayed(task, result) for task, result in zip(tasks, results, strict=True)]


def search(lane, edits, tasks, metric, gate, nights):
    def records(ids, split):
        return [TaskRecord(id=str(each), project="bench", intent="", split=split) for each in ids]

    backend, skill, night = Backend(lane), lane.body, 0
    size = min(tasks, len(lane.train))
    while night < nights and not lane.should_stop():
        tonight = [lane.train[(night * size + index) % len(lane.train)] for index in range(size)]
        night += 1
        result = step.consolidate(
            backend,
            records(tonight, "train") + records(lane.val, "val"),
            skill,
            "",
            edit_budget=edits,
            gate_metric=metric,
            gate_mode=gate,
            evolve_memory=False,
            night=night,
        )
        if result.accepted:
            skill = result.new_skill
            lane.choose(skill)


if __name__ == "__main__":
    step.replay_batch = replay_batch
    serve(search)
