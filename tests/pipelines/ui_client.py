"""`core ui` as a process, and the requests that Dagster's pages send to it."""

import json
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

# Not a limit on speed: it only ends a test that would otherwise hang.
PATIENCE_SECONDS = 240
LAUNCH = """
mutation LaunchPipelineExecution($executionParams: ExecutionParams!) {
  launchPipelineExecution(executionParams: $executionParams) { ... on LaunchRunSuccess { run { runId } } }
}"""
TERMINATE = """
mutation Terminate($runIds: [String!]!, $terminatePolicy: TerminateRunPolicy) {
  terminateRuns(runIds: $runIds, terminatePolicy: $terminatePolicy) { __typename }
}"""
GRAPH = """
{ assetNodes {
    assetKey { path } jobNames staleStatus
    assetChecksOrError { ... on AssetChecks { checks { name jobNames executionForLatestMaterialization { status } } } }
} }"""
SCHEDULES = "{ repositoriesOrError { ... on RepositoryConnection { nodes { schedules { cronSchedule } } } } }"


def eventually(found):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := found()):
        assert time.monotonic() < deadline, "the daemon never got there"
        time.sleep(0.5)
    return value


class Ui:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def send(self, query, **variables):
        body = json.dumps({"query": query, "variables": variables}).encode()
        request = urllib.request.Request(f"{self.url}/graphql", body, {"Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)["data"]

    def nodes(self):
        return {"/".join(node["assetKey"]["path"]): node for node in self.send(GRAPH)["assetNodes"]}

    def stale(self):
        """The trend is left out, since a sensor brings it up to date a moment after each run."""
        return {name for name, node in self.nodes().items() if node["staleStatus"] == "STALE"} - {"quality_trend"}

    def checks(self):
        """The status that the graph shows for each check, by `asset:check`."""
        return {
            f"{name}:{check['name']}": (check["executionForLatestMaterialization"] or {}).get("status")
            for name, node in self.nodes().items()
            for check in node["assetChecksOrError"]["checks"]
        }

    def red_checks(self):
        return {name for name, status in self.checks().items() if status == "FAILED"}

    def cron(self):
        nodes = self.send(SCHEDULES)["repositoriesOrError"]["nodes"]
        return [one["cronSchedule"] for node in nodes for one in node["schedules"]]

    def materialize(self, *names, job="__ASSET_JOB"):
        """The Materialize button on some assets, or on all of a job. It sends none of the job's tags."""
        nodes = [node for name, node in self.nodes().items() if (name in names if names else job in node["jobNames"])]
        checks = [
            {"name": check["name"], "assetKey": node["assetKey"]}
            for node in nodes
            for check in node["assetChecksOrError"]["checks"]
            if job in check["jobNames"]
        ]
        selector = {"repositoryLocationName": "core", "repositoryName": "__repository__", "pipelineName": job}
        selector |= {"assetSelection": [node["assetKey"] for node in nodes], "assetCheckSelection": checks}
        metadata = {"tags": [{"key": "dagster/from_ui", "value": "true"}]}
        params = {"mode": "default", "executionMetadata": metadata, "runConfigData": "{}", "selector": selector}
        return self.send(LAUNCH, executionParams=params)["launchPipelineExecution"]["run"]["runId"]

    def terminate(self, run_id):
        self.send(TERMINATE, runIds=[run_id], terminatePolicy="SAFE_TERMINATE")


@contextmanager
def served(workspace):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "core_pipelines.cli", "-C", str(workspace.root), "ui", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == f"http://127.0.0.1:{port}\n"
            yield Ui(port)
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    socket.create_server(("127.0.0.1", port)).close()
