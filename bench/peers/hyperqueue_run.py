"""Runs shape.json on HyperQueue: a local server, one worker of two cores, no journal."""
import json
import sys

from hyperqueue import Job, LocalCluster
from hyperqueue.cluster import WorkerConfig

with LocalCluster(worker_config=WorkerConfig(cores=2)) as cluster:
    client = cluster.client()
    job = Job()
    tasks = {}
    for task in json.load(open(sys.argv[1])):
        tasks[task["id"]] = job.program(
            ["bash", "-c", 'touch "out/$NODE"'],
            env={"NODE": task["id"]},
            deps=[tasks[parent] for parent in task["parents"]],
        )
    client.wait_for_jobs([client.submit(job)])
