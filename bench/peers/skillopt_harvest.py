"""Runs SkillOpt-Sleep's harvest on a folder of Claude Code transcripts, and prints what it took as JSON."""

import json
import resource
import sys

from skillopt_sleep.harvest import harvest

digests = harvest(sys.argv[1])
usage = resource.getrusage(resource.RUSAGE_SELF)
print(
    json.dumps(
        {
            "conversations": len(digests),
            "turns": sum(digest.n_user_turns for digest in digests),
            "cpuSeconds": usage.ru_utime + usage.ru_stime,
            "peakMegabytes": usage.ru_maxrss / 1024,
        }
    )
)
