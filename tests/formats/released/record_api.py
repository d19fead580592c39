"""Records what a version of CORE offers to programs. `test_released_api.py` holds later versions to it.

PYTHONPATH=RELEASE_CHECKOUT python tests/formats/released/record_api.py tests/formats/released/VERSION.json
"""

import ast
import inspect
import json
import os
import sys
import tempfile
from collections import defaultdict
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from textwrap import dedent
from typing import get_args

from driver import core, core_json, glossary, init_small, served, short_lanes
from typer.main import get_command

import core_runtime
from core_pipelines.cli import app

DOCUMENTED = {"core_runtime": None, "core_runtime.extend": None, "core_runtime.importing": ["import_glossary"]}
"""The names that the user docs show, by module. None is all of its `__all__`."""
KEYED_BY_DATA = ("bands", "origins")


def signature(function):
    """A keyword's position does not matter, and nor does the name of what can only be passed by position."""
    found = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    named = [one for one in found if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    return {
        "async": inspect.iscoroutinefunction(function),
        "positional": [one.name for one in named if one.kind is not one.KEYWORD_ONLY],
        "keywords": [one.name for one in named if one.kind is not one.POSITIONAL_ONLY],
        "variadic": [one.kind.name for one in found if one not in named],
        "required": [one.name for one in named if one.default is one.empty],
        "defaults": {
            one.name: "a function" if inspect.isfunction(one.default) else repr(one.default)
            for one in named
            if one.default is not one.empty
        },
    }


def attributes(kind):
    """Fields, properties, and whatever `__init__` assigns."""
    names = {name for name, member in inspect.getmembers(kind) if inspect.isdatadescriptor(member)}
    names |= {field.name for field in fields(kind)} if is_dataclass(kind) else set(getattr(kind, "model_fields", ()))
    if inspect.isfunction(kind.__init__) and not is_dataclass(kind):
        nodes = ast.walk(ast.parse(dedent(inspect.getsource(kind.__init__))))
        names |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def results_of(annotation):
    """The attributes of the library's own classes in a return annotation. Their names and places may change."""
    if inspect.isclass(annotation) and annotation.__module__.startswith("core_runtime"):
        return attributes(annotation)
    return [name for part in get_args(annotation) for name in results_of(part)]


def describe_function(function):
    return signature(function) | {"result": results_of(inspect.signature(function).return_annotation)}


def describe_class(kind):
    methods = {
        name: describe_function(member) | {"on_class": not inspect.isfunction(inspect.getattr_static(kind, name))}
        for name, member in inspect.getmembers(kind, lambda one: inspect.isfunction(one) or inspect.ismethod(one))
        if not name.startswith("_")
    }
    return {
        "bases": [base.__name__ for base in kind.__mro__[1:-1]],
        "constructor": signature(kind.__init__) if inspect.isfunction(kind.__init__) else {},
        "attributes": attributes(kind),
        "methods": methods,
        "context_manager": ["__enter__", "__exit__"] if hasattr(kind, "__enter__") else [],
    }


def python_api():
    found = {}
    for module, names in DOCUMENTED.items():
        for name in names or import_module(module).__all__:
            value = getattr(import_module(module), name)
            found[f"{module}.{name}"] = describe_class(value) if inspect.isclass(value) else describe_function(value)
    return found


def dagster_api(root):
    os.environ["CORE_WORKSPACE"] = str(root)
    repository = import_module("core_pipelines.definitions").defs.get_repository_def()
    del os.environ["CORE_WORKSPACE"]

    def names(keys):
        return sorted(key.to_user_string() for key in keys)

    jobs = [job for job in repository.get_all_jobs() if not job.name.startswith("__")]
    return {
        "assets": names(repository.asset_graph.get_all_asset_keys()),
        "checks": names(repository.asset_graph.asset_check_keys),
        "jobs": {job.name: names(job.asset_layer.executable_asset_keys) for job in jobs},
        "sensors": {one.name: sorted(target.job_name for target in one.targets) for one in repository.sensor_defs},
        "schedules": {
            one.name: {"job": one.job_name, "cron": one.cron_schedule, "timezone": one.execution_timezone}
            for one in repository.schedule_defs
        },
    }


def describe_command(command):
    """An argument is known by its position, and a flag by each of its spellings."""
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    takes = {f"argument {number}": one for number, one in enumerate(arguments, 1)}
    takes |= {flag: one for one in command.params if one not in arguments for flag in (*one.opts, *one.secondary_opts)}
    return {
        "required": [name for name, one in takes.items() if one.required],
        "takes": {
            name: {"switch": getattr(one, "is_flag", False), "repeats": one.multiple}
            | ({} if one.required else {"default": str(one.default)})
            for name, one in takes.items()
        },
    }


def describe_actions(name, group):
    """Each action by itself, and the command as one whose first argument is the action and that takes what any does."""
    actions = {f"{name} {action}": describe_command(one) for action, one in group.commands.items()}
    takes = {flag: about for one in actions.values() for flag, about in one["takes"].items()}
    first, second = (takes["argument 1"] | {"default": default} for default in (next(iter(group.commands)), "None"))
    return actions | {name: {"required": [], "takes": takes | {"argument 1": first, "argument 2": second}}}


def commands():
    group = get_command(app)
    found = {"core": describe_command(group)}
    for name, one in group.commands.items():
        found |= describe_actions(name, one) if hasattr(one, "commands") else {name: describe_command(one)}
    return found


def keys(value, path=""):
    """The path of every key in a document, and again with its type where it is not null."""
    if path:
        yield path
    if isinstance(value, dict):
        for key, item in value.items():
            yield from keys(item, f"{path}.{'*' if path.rpartition('.')[2] in KEYED_BY_DATA else key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def declared(schema, document, path=""):
    """Each key of an OpenAPI schema, and whether it is required."""
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    for key, part in schema.get("properties", {}).items():
        yield f"{path}.{key}", key in schema.get("required", ())
        yield from declared(part, document, f"{path}.{key}")
    for part in schema.get("anyOf", ()):
        yield from declared(part, document, path)
    for word, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(word), dict):
            yield from declared(schema[word], document, path + step)


def declared_routes(document):
    def body(part):
        return dict(declared(part.get("content", {}).get("application/json", {}).get("schema", {}), document))

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            request = operation.get("requestBody", {})
            required = [key for key, needed in body(request).items() if needed]
            required += [one["name"] for one in operation.get("parameters", ()) if one["required"]]
            route = {
                "request": sorted(body(request)),
                "required": sorted(required + ["a body"] * request.get("required", False)),
                "response": sorted(body(operation["responses"]["200"])),
            }
            yield f"{method.upper()} {path}", route


PROMPTS = (
    "What is a weir?",
    "Is a weir a dam?",
    "What is a wier?",
    "All dogs bark. Rex is a dog. So Rex barks.",
    "No, a dam is a wall that holds back water.",
    "No, a dam is a bank of earth.",
)


def http_api(root):
    """What the OpenAPI document declares, and what the routes really give."""
    given = defaultdict(set)
    with served(root) as client:

        def call(route, body=None, **parts):
            method, path = route.format(**parts).split()
            response = client.request(method, path, json=body)
            kind = response.headers["content-type"].partition(";")[0]
            found = keys(response.json()) if kind == "application/json" else ()
            given[route] |= {f"{response.status_code} {key}" for key in (kind, *found)}
            return response

        routes = dict(declared_routes(client.get("/openapi.json").json()))
        for prompt in PROMPTS:
            call("POST /chat/turn", {"prompt": prompt, "mount": {"register_pack_id": "terse_v1"}})
        call("POST /chat/turn", {})
        call("POST /chat/compare", {"prompt": PROMPTS[0], "axis": "register_pack_id"})
        for path in ("/", "/docs", "/health", "/release", "/report"):
            call(f"GET {path}")
        first, second = (one["id"] for one in call("GET /review").json()["proposals"])
        call("POST /review/{proposal_id}/reject", {"reviewer": "Ada", "reason": "vague"}, proposal_id=first)
        call("POST /review/{proposal_id}/accept", {"reviewer": "Ada"}, proposal_id=second)
        call("POST /review/{proposal_id}/accept", {}, proposal_id="0" * 12)
    return {route: routes.get(route, {}) | {"gives": sorted(given[route])} for route in routes | given}


def use(root):
    """Every command that has --json, in good times and bad, so that its lists have items. The server runs midway."""
    printed = defaultdict(set)

    def run(name, *arguments, code=0):
        document = core_json(root, name, *arguments, code=code)
        printed[name].update(keys(document))
        return document

    untidy = "dam,a barrier across a river,\nsluice,,\nlock,a chamber in a canal,basin\nlock,a fastening,\n"
    run("import", glossary(root, "a low dam", untidy), "--id", "terms")
    run("import", glossary(root, "a low dam", "ford,a shallow crossing,\n"), "--id", "terms")
    run("ratify")
    run("run")
    run("demo", "register-tour")
    run("verify")
    routes = http_api(root)
    for prompt in (*PROMPTS[:4], "No, a sluice is a gate in a channel.", "No, a sluice is a water slide."):
        run("ask", prompt)
    first, second = (one["id"] for one in run("review", "list"))
    run("review", "reject", first, "--reason", "vague")
    run("review", "accept", second)
    run("test")
    run("promote")
    run("rollback")
    run("releases")
    run("sql", "select 1 as one")
    run("sql", "select nothing", code=2)
    journal = root / ".core/journal.jsonl"
    journal.write_text(journal.read_text().replace("low dam", "old dam"))
    run("replay", code=1)

    run("import", glossary(root, "a fence in a stream", "race,a channel to a mill,\n"), "--id", "terms")
    settings = root / "core.toml"
    settings.write_text(settings.read_text().replace("coverage_floor = 0.99", "coverage_floor = 0.98"))
    cases = root / "packs/cases/water/cases.jsonl"
    cases.with_name("more.jsonl").write_text(cases.read_text().replace('"weir"', '"again"'))
    run("eval", "water", code=1)
    run("eval", "register")
    run("test", code=1)
    run("status")
    run("diff")
    run("diff", "--journal")
    run("report", "--out", root.parent / "report.html")
    return {"json": {name: sorted(found) for name, found in printed.items()}, "http": routes}


def sql_api(root):
    tables = [row["name"] for row in core_json(root, "sql", "show tables")]
    found = {
        table: {row["column_name"]: row["column_type"] for row in core_json(root, "sql", f"describe {table}")}
        for table in tables
    }
    for path in (root / "warehouse/queries").glob("*.sql"):
        found[f"--saved {path.stem}"] = core(root, "sql", "--saved", path.stem, "--csv").splitlines()[0].split(",")
    return found


def record(root):
    init_small(root)
    with short_lanes():
        offered = {"python": python_api(), "commands": commands(), "dagster": dagster_api(root)}
        return offered | use(root) | {"sql": sql_api(root)}


if __name__ == "__main__":
    print(f"Using {Path(core_runtime.__file__).parents[1]}")
    with tempfile.TemporaryDirectory() as folder:
        api = record(Path(folder) / "workspace")
    Path(sys.argv[1]).write_text(json.dumps(api, indent=1, sort_keys=True) + "\n")
