"""Times turns with whichever version of CORE is first on the import path, through its public API alone.

Takes a workspace. Each line read is a JSON list of prompts, and each line printed gives their milliseconds, verdicts
and refusals. With `--one-conversation` all share a conversation, and otherwise each has a new one.
"""

import json
import sys
import time

from core_runtime import ChatRuntime


def main() -> None:
    runtime = ChatRuntime.open(sys.argv[1])
    for line in sys.stdin:
        turns = []
        for prompt in json.loads(line):
            conversation = runtime if "--one-conversation" in sys.argv else runtime.new_conversation()
            start = time.perf_counter()
            response = conversation.chat(prompt)
            turns.append((1000 * (time.perf_counter() - start), response.verdict, response.refusal_reason))
        print(json.dumps(turns), flush=True)


if __name__ == "__main__":
    main()
