#!/usr/bin/env python3
"""Paired trials: a model does the same tasks through this shell, with the hooks or without.

    evals/trial.py RUN TASK start      the task, and what the hooks add to it
    evals/trial.py RUN TASK COMMAND    one shell command, through the hooks before and after it
    evals/trial.py report              requests, characters and modelled cost of each run and task

A RUN whose name starts with "a" has codegraph; any other has not. TRIAL_DIR holds the logs, and in repos/TASK a
checkout of each task of questions/trial/tasks.json. The commands really run, so use a machine that may be thrown away.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from common import CODEGRAPH, EVALS

# The cost is in uncached input tokens.
CACHE_READ, CACHE_WRITE, OUTPUT = 0.1, 1.25, 5
BASE_TOKENS, CHARS_PER_TOKEN, OUTPUT_PER_REQUEST = 20_000, 2.7, 200
SAME_REQUEST_SECONDS = 1.5
LONGEST_OUTPUT = 28_000


def act(lab: Path, run: str, task: str, command: str) -> str:
    repo, is_hooked = lab / "repos" / task, run.startswith("a")
    variables = {
        "PATH": f"{CODEGRAPH.parent}:" * is_hooked + "/usr/local/bin:/usr/bin:/bin",
        "HOME": str(lab / "home"),
        "LANG": "C.UTF-8",
        "CODEGRAPH_HOME": str(lab / "state"),
        "CODEGRAPH_HOOK_DEADLINE_MS": "30000",
        "CLAUDECODE": "1",
    }

    def hook(name: str, event: str, **fields: object) -> dict[str, str]:
        if not is_hooked:
            return {}
        payload = json.dumps({"session_id": f"{run}-{task}", "cwd": str(repo), "hook_event_name": event, **fields})
        program = CODEGRAPH.with_name(f"codegraph-{name}")
        reply = subprocess.check_output([program], input=payload, env=variables, cwd=repo, text=True)
        return dict(json.loads(reply)["hookSpecificOutput"]) if reply.strip() else {}

    if command == "start":
        prompt = json.loads((EVALS / "questions" / "trial" / "tasks.json").read_text("utf-8"))[task]["prompt"]
        replies = [hook("session-start", "SessionStart"), hook("user-prompt", "UserPromptSubmit", prompt=prompt)]
        return "\n\n".join([*(reply["additionalContext"] for reply in replies if reply), f"TASK: {prompt}"])
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"t{time.time_ns()}"}
    if denial := hook("pre-tool-use", "PreToolUse", **call).get("permissionDecisionReason"):
        return f"[denied by a hook] {denial}"
    done = subprocess.run(
        ["bash", "-c", command], env=variables, cwd=repo, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    stdout, stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    after = hook("post-tool-use", "PostToolUse", **call, tool_response={"stdout": stdout, "stderr": stderr})
    return (stdout + stderr)[:LONGEST_OUTPUT] + after.get("additionalContext", "")


def report(lab: Path) -> None:
    for log in sorted(lab.glob("*.jsonl")):
        requests: list[int] = []
        ended = 0.0
        for call in sorted(map(json.loads, log.read_text("utf-8").splitlines()), key=lambda call: call["began"]):
            if call["began"] - ended > SAME_REQUEST_SECONDS:
                requests.append(0)
            requests[-1] += call["chars"]
            ended = max(ended, call["ended"])
        context, cost = float(BASE_TOKENS), 0.0
        for chars in requests:
            new = chars / CHARS_PER_TOKEN + OUTPUT_PER_REQUEST
            cost += CACHE_READ * context + CACHE_WRITE * new + OUTPUT * OUTPUT_PER_REQUEST
            context += new
        print(json.dumps({"run": log.stem, "requests": len(requests), "chars": sum(requests), "cost": round(cost)}))


def main() -> None:
    if "TRIAL_DIR" not in os.environ or sys.argv[1:] != ["report"] and len(sys.argv) != 4:
        sys.exit(__doc__)
    lab = Path(os.environ["TRIAL_DIR"]).resolve()
    if sys.argv[1:] == ["report"]:
        report(lab)
        return
    run, task, command = sys.argv[1:]
    (lab / "home").mkdir(parents=True, exist_ok=True)
    began, text = time.time(), act(lab, run, task, command)
    with open(lab / f"{task}.{run}.jsonl", "a", encoding="utf-8") as log:
        print(json.dumps({"began": began, "ended": time.time(), "command": command, "chars": len(text)}), file=log)
    print(text)


if __name__ == "__main__":
    main()
