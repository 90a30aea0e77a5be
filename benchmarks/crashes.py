"""Kill each operation that writes with SIGKILL, at random times, and check the workspace that it leaves.

python benchmarks/crashes.py [--kills 1000] [--seed 0] [--operations add,remove]

Each child is forked from this process, and works on a new copy of one small workspace. It needs os.fork.
"""

import argparse
import hashlib
import itertools
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

# A process that forks must have no other thread, and OpenBLAS and pyarrow would each start some.
os.environ.update(OPENBLAS_NUM_THREADS="1", JE_ARROW_MALLOC_CONF="background_thread:false")

import embedlab
from embedlab.base.progress import ignore_progress
from embedlab.corpus.preparation import Preparation
from embedlab.ingest.preparation import create_prepare_request, run_prepare
from embedlab.workspace.cleanup import remove_stale_files

# At a random time, at any file operation, and within PUBLISHING_DISTANCE file operations of a rename.
KILL_MODES, PUBLISHING_DISTANCE = ("time", "publishing", "file operation", "time", "publishing"), 2
RENAME_EVENTS = {"os.rename", "os.link"}
WRITE_EVENTS = RENAME_EVENTS | {"os.mkdir", "os.remove", "os.rmdir", "os.chmod", "os.truncate", "os.utime"}
VARYING_FIELDS = {"id", "created", "seconds", "words_a_second"}
EXPORT_NAME = "exported.txt"


def generate_lines(seed):
    rng = random.Random(seed)
    return [" ".join(f"Word{'abcd'[line % 4]}{rng.randrange(12)}" for _ in range(10)) for line in range(400)]


def run_add(workspace):
    embedlab.add(texts=generate_lines(2), name="added", workspace=workspace)


def run_train(workspace):
    embedlab.train("text", method="ppmi-svd", dim=4, name="trained", workspace=workspace)


def run_prepare_in_place(workspace: embedlab.Workspace):
    """Replace a corpus by preparing it again, as the Corpus page does."""
    request = create_prepare_request(workspace.corpora.get_by_name("unused"), Preparation(lowercase=False))
    run_prepare(workspace, ignore_progress, **request.params)


def run_sweep(workspace):
    result = embedlab.sweep("text", dims=[2, 4], seeds=1, workspace=workspace)
    return [(point.dim, point.score) for point in result.steps]


def run_import(workspace):
    embedlab.import_vectors(workspace.root.parent / "vectors.txt", name="imported", workspace=workspace)


def run_export(workspace):
    embedlab.load("model", workspace=workspace).export(workspace.root.parent / EXPORT_NAME)


def run_remove(workspace):
    workspace.remove("model")


OPERATIONS = {
    "add": run_add,
    "train": run_train,
    "prepare": run_prepare_in_place,
    "sweep": run_sweep,
    "import": run_import,
    "export": run_export,
    "remove": run_remove,
}


@dataclass(frozen=True)
class Reference:
    """The states, result, file operations and duration of an uninterrupted run of an operation."""

    before: Counter
    after: Counter
    result: object
    events: list[str]
    seconds: float


def create_template(directory):
    workspace = embedlab.Workspace(directory / "workspace")
    for seed, name in enumerate(["text", "unused"]):
        embedlab.add(texts=generate_lines(seed), name=name, workspace=workspace)
    embedlab.train("text", dim=3, name="other", workspace=workspace).export(directory / "vectors.txt")
    embedlab.train("text", dim=4, name="model", workspace=workspace)
    shutil.copy(directory / "vectors.txt", directory / EXPORT_NAME)


def copy_template(template):
    """Use a new path each time, since loaded items are cached by path."""
    directory = shutil.copytree(template, tempfile.mkdtemp(dir=template.parent), dirs_exist_ok=True)
    return embedlab.Workspace(Path(directory, "workspace"))


def read_state(workspace: embedlab.Workspace):
    """Open every listed item. Return the multiset of their records and SHA-256 hashes, and the exported file."""
    state = Counter([(EXPORT_NAME, (workspace.root.parent / EXPORT_NAME).read_bytes())])
    for store, load_item in ((workspace.corpora, workspace.load_corpus), (workspace.models, workspace.load_embedding)):
        for record in store.all():
            load_item(record)
            paths = [path for path in sorted(store.get_directory(record).iterdir()) if path.suffix in (".npy", ".json")]
            contents = (path.read_bytes() for path in paths if path.stem not in ("record", "manifest"))
            fields = {key: value for key, value in asdict(record).items() if key not in VARYING_FIELDS}
            name = fields.pop("name").removesuffix("-2")  # the suffix of a replaced corpus that was not removed
            state[name, json.dumps(fields), hashlib.sha256(b"".join(contents)).hexdigest()] += 1
    assert not workspace.list_damaged(), f"damaged: {workspace.list_damaged()}"
    return state


def fork_child(operation, workspace, on_file_operation):
    """Run `operation` in a child that calls `on_file_operation(event)` before each write. Return the child's pid."""

    def audit(event, arguments):
        is_write_open = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write_open or event in WRITE_EVENTS:
            on_file_operation(event)

    if pid := os.fork():
        return pid
    try:
        sys.addaudithook(audit)
        operation(embedlab.Workspace(workspace.root))  # a file lock cannot be inherited
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def wait_for_child(pid):
    """Return True if the child was killed, and False if it finished first."""
    exit_code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if exit_code not in (0, -signal.SIGKILL):
        raise RuntimeError(f"The child exited with code {exit_code}.")
    return exit_code != 0


def measure_reference(operation, template):
    before = read_state(workspace := copy_template(template))
    result = operation(workspace)  # this also imports and compiles what the children need
    with tempfile.TemporaryFile(buffering=0) as log:
        child_workspace, start_time = copy_template(template), time.perf_counter()
        wait_for_child(fork_child(operation, child_workspace, lambda event: log.write(f"{event}\n".encode())))
        seconds = time.perf_counter() - start_time
        log.seek(0)
        return Reference(before, read_state(workspace), result, log.read().decode().split(), seconds)


def kill_self(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def kill_at_index(counter, target_index, after, _event):
    if next(counter) == target_index:
        if after:  # at the next call or return, when a file may be open and still empty
            sys.setprofile(kill_self)
        else:
            kill_self()


def run_and_kill(operation, workspace, reference, mode, rng):
    """Return True if the child was killed before it finished."""
    if mode == "time":
        pid = fork_child(operation, workspace, lambda event: None)
        time.sleep(rng.uniform(0, reference.seconds))
        os.kill(pid, signal.SIGKILL)
        return wait_for_child(pid)
    indices = range(len(reference.events))
    if mode == "publishing":
        renames = [index for index in indices if reference.events[index] in RENAME_EVENTS]
        indices = [index for index in indices if any(abs(index - other) <= PUBLISHING_DISTANCE for other in renames)]
    hook = partial(kill_at_index, itertools.count(), rng.choice(indices), rng.random() < 0.5)
    return wait_for_child(fork_child(operation, workspace, hook))


def check_workspace(name, root, reference):
    """Assert that the workspace at `root` is consistent. Return its state: "before", "after" or "both"."""
    workspace = embedlab.Workspace(root)
    state = read_state(workspace)
    allowed = {"before": reference.before, "after": reference.after, "both": reference.before | reference.after}
    outcome = next((outcome for outcome, expected in allowed.items() if state == expected), None)
    assert outcome, f"an item is lost or altered, among {sorted(key[0] for key in state)}"

    remove_stale_files(workspace)
    assert read_state(workspace) == state, "cleanup changed the listed items"
    for store in workspace.stores:
        assert len({record.name for record in store.all()}) == len(store.all()), "a name is used twice"
        assert len(list(store.root.iterdir())) == len(store.all()), "cleanup left an unlisted directory"

    if outcome == "before":
        assert OPERATIONS[name](workspace) == reference.result, "the repeated operation gave another result"
        assert read_state(workspace) == reference.after, "the repeated operation stored something else"
    return outcome


def run_kills(kill_count, seed, names):
    """Return a Counter of kill modes and outcomes for each operation in `names`, and the list of failures."""
    counts, failures = {name: Counter() for name in names}, []
    with tempfile.TemporaryDirectory() as directory:
        create_template(template := Path(directory, "template"))
        references = {name: measure_reference(OPERATIONS[name], template) for name in names}
        for index in range(kill_count):
            name, mode = names[index % len(names)], KILL_MODES[index // len(names) % len(KILL_MODES)]
            rng, workspace = random.Random(f"{seed}-{index}"), copy_template(template)
            while not run_and_kill(OPERATIONS[name], workspace, references[name], mode, rng):
                shutil.rmtree(workspace.root.parent)
                workspace = copy_template(template)
            try:
                outcome = check_workspace(name, workspace.root, references[name])
            except Exception as error:
                outcome = "failed"
                failures.append(f"Kill {index} ({name}, {mode}): {error!r}")
            counts[name].update(["kills", mode, outcome])
            shutil.rmtree(workspace.root.parent)
    return counts, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--operations", default=",".join(OPERATIONS))
    arguments = parser.parse_args()
    counts, failures = run_kills(arguments.kills, arguments.seed, arguments.operations.split(","))
    counts["all"] = sum(counts.values(), Counter())
    columns = ["kills", "time", "file operation", "publishing", "before", "after", "both", "failed"]
    print("operation", *columns, sep=" | ")
    for name, counter in counts.items():
        print(name, *(counter[column] for column in columns), sep=" | ")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
