"""gepa's own loop and reflection prompt, on the benchmark's tasks."""

import gepa
from gepa.core.adapter import EvaluationBatch
from gepa.strategies.proposal_sampling import IndependentSampling
from gepa.strategies.proposal_selection import TopKImprovements
from lane import serve


class Adapter:
    propose_new_texts = None

    def __init__(self, lane):
        self.lane = lane

    def batch_evaluate(self, items):
        graded = self.lane.score([(candidate["skill"], batch) for candidate, batch in items])
        return [
            EvaluationBatch(outputs=results, scores=[result["score"] for result in results], trajectories=results)
            for results in graded
        ]

    def evaluate(self, batch, candidate, capture_traces=False):
        return self.batch_evaluate([(candidate, batch)])[0]

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        records = [
            {
                "Inputs": result["request"],
                "Generated Outputs": result["answer"],
                "Feedback": "\n".join(f"Failed: {failure}" for failure in result["failures"]) or "Correct.",
            }
            for result in eval_batch.trajectories
        ]
        return {"skill": records}


class Reflector:
    def __init__(self, lane):
        self.lane = lane

    def __call__(self, prompt):
        return self.lane.complete([prompt])[0]

    def batch_complete(self, conversations):
        return self.lane.complete([messages[0]["content"] for messages in conversations])


class Observer:
    """Reports each new best candidate, and keeps gepa's log off the pipe."""

    def __init__(self, lane):
        self.lane = lane

    def on_valset_evaluated(self, event):
        if event["is_best_program"]:
            self.lane.choose(event["candidate"]["skill"])

    def log(self, message):
        pass


def search(lane, minibatch, parallel, validated, selection):
    observer = Observer(lane)
    gepa.optimize(
        seed_candidate={"skill": lane.body},
        trainset=lane.train,
        valset=lane.val,
        adapter=Adapter(lane),
        reflection_lm=Reflector(lane),
        reflection_minibatch_size=minibatch,
        candidate_selection_strategy=selection,
        sampling_strategy=IndependentSampling(parallel),
        selection_strategy=TopKImprovements(validated),
        # The lane has a cache for every optimizer, which also spares the parent's answers that gepa's own does not.
        cache_evaluation=False,
        stop_callbacks=lambda _state: lane.should_stop(),
        callbacks=[observer],
        logger=observer,
        track_best_outputs=False,
        seed=lane.seed,
    )


if __name__ == "__main__":
    serve(search)
