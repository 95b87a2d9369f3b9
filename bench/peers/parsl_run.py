"""Runs shape.json on Parsl: a pool of two threads, no checkpoints."""
import json
import sys

import parsl
from parsl.executors.threads import ThreadPoolExecutor


@parsl.bash_app
def touch(node, inputs=(), stdout=None, stderr=None):
    return f'touch "out/{node}"'


with parsl.load(parsl.Config(executors=[ThreadPoolExecutor(max_threads=2)], usage_tracking=0)):
    futures = {}
    for task in json.load(open(sys.argv[1])):
        node = task["id"]
        parents = [futures[parent] for parent in task["parents"]]
        futures[node] = touch(node, inputs=parents, stdout=f"logs/{node}.out", stderr=f"logs/{node}.err")
    for future in futures.values():
        future.result()
