"""Convert a PyTorch CUDA memory snapshot to an Ashlar trace on standard output.

`ashlar import` runs this script. It needs no PyTorch, and refuses every pickle global,
so that a snapshot cannot run code.
"""

import argparse
import os
import pickle
import resource
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, TypeVar

MIB = 1 << 20
MAX_FILE_BYTES = 1024 * MIB
MAX_ALLOCATION_BYTES = 1 << 48  # The limit of the trace format.
ALIGNMENT = 512  # PyTorch rounds every request to a multiple of this.
FREE_ACTIONS = ("free_completed", "free")

Value = TypeVar("Value")


class SnapshotError(Exception):
    """The file is not a valid snapshot. The message omits the file name."""


class DataUnpickler(pickle.Unpickler):
    """Builds only the built-in containers, strings and numbers."""

    def find_class(self, module_name: str, global_name: str, /) -> NoReturn:
        """Refuse the global, which is the only way for a pickle to call a function."""
        name = f"{module_name}.{global_name}"[:100]
        raise SnapshotError(f"refers to the Python global {name!r}, but a memory snapshot holds only data")


@dataclass(frozen=True)
class Node:
    """A value of the snapshot, with the path of keys that leads to it."""

    value: object
    path: str = "snapshot"

    def get_as(self, expected_type: type[Value]) -> Value:
        """Return the value, which must have `expected_type`."""
        if not isinstance(self.value, expected_type):
            actual_name = type(self.value).__name__
            raise SnapshotError(f"{self.path}: must be of type {expected_type.__name__}, not {actual_name}")
        return self.value

    def get_member(self, key: str, default: object = None) -> "Node":
        """Return a member of a dict. Without `default`, it must exist."""
        value = self.get_as(dict).get(key, default)
        if value is None:
            raise SnapshotError(f"{self.path}: has no key {key!r}")
        return Node(value, f"{self.path}.{key}")

    def list_elements(self) -> list["Node"]:
        """Return the elements of a list."""
        return [Node(value, f"{self.path}[{index}]") for index, value in enumerate(self.get_as(list))]

    def get_number(self, max_value: int = 2**64 - 1) -> int:
        """Return the value, which must be an int from 0 to `max_value`."""
        number = self.get_as(int)
        if not 0 <= number <= max_value:
            raise SnapshotError(f"{self.path}: must be from 0 to {max_value}")
        return number


@dataclass
class TraceBuilder:
    """Collects the lines of a trace from allocations that are identified by their address."""

    initial_lines: list[str] = field(default_factory=list)  # Allocations from before the history.
    lines: list[str] = field(default_factory=list)
    live_ids: dict[int, int] = field(default_factory=dict)  # By address.
    allocation_count: int = 0

    def add_allocation(self, address: int, size: int, lines: list[str]) -> None:
        """Append an allocation to `lines`. A trace has no empty allocation, so `size` 0 becomes 1."""
        self.live_ids[address] = self.allocation_count
        lines.append(f"a {self.allocation_count} buffer {max(size, 1)} {ALIGNMENT} gpu")
        self.allocation_count += 1

    def add_history_entry(self, entry: Node) -> None:
        """Add an allocation or a completed free, and ignore the other actions."""
        action = entry.get_member("action").get_as(str)
        if action != "alloc" and action not in FREE_ACTIONS:
            return
        address = entry.get_member("addr").get_number()
        size = entry.get_member("size").get_number(MAX_ALLOCATION_BYTES)
        if action == "alloc":
            if address in self.live_ids:
                raise SnapshotError(f"{entry.path}: allocates address {address:#x}, which is still allocated")
            self.add_allocation(address, size, self.lines)
            return
        if address not in self.live_ids:  # The ring buffer has dropped the allocation.
            self.add_allocation(address, size, self.initial_lines)
        self.lines.append(f"f {self.live_ids.pop(address)}")

    def add_final_segment(self, segment: Node) -> None:
        """Add the blocks that were allocated before the history and are still live at its end."""
        address = segment.get_member("address").get_number()
        for block in segment.get_member("blocks").list_elements():
            block_size = block.get_member("size").get_number(MAX_ALLOCATION_BYTES)
            size = block.get_member("requested_size", block_size).get_number(MAX_ALLOCATION_BYTES)
            if block.get_member("state").get_as(str) != "inactive" and address not in self.live_ids:
                self.add_allocation(address, size, self.initial_lines)
            address += block_size


def lower_resource_limit(kind: int, limit: int) -> None:
    """Lower the soft limit of `kind` to at most `limit`."""
    soft_limit, hard_limit = resource.getrlimit(kind)
    if soft_limit == resource.RLIM_INFINITY or limit < soft_limit:
        resource.setrlimit(kind, (limit, hard_limit))


def load_snapshot(path: Path) -> Node:
    """Unpickle `path`, after limiting this process to memory and CPU time in proportion to its size."""
    with path.open("rb") as file:
        file_bytes = os.fstat(file.fileno()).st_size
        if file_bytes > MAX_FILE_BYTES:
            raise SnapshotError(f"larger than the limit of {MAX_FILE_BYTES} bytes")
        # A few bytes of pickle can request gigabytes, or the hash of an exponentially large tuple.
        lower_resource_limit(resource.RLIMIT_AS, 256 * MIB + 32 * file_bytes)
        lower_resource_limit(resource.RLIMIT_CPU, 2 + file_bytes // MIB)
        try:
            return Node(DataUnpickler(file).load())
        except (SnapshotError, MemoryError):
            raise
        except Exception as error:  # Malformed data raises almost any type.
            raise SnapshotError(f"not a valid pickle: {str(error)[:200]}") from error


def convert_snapshot(snapshot: Node, gpu_index: int | None) -> list[str]:
    """Return the trace's lines for `gpu_index`, or else for the only GPU that was used."""
    if isinstance(snapshot.value, list):  # torch.cuda.memory_snapshot() returns only the segments.
        snapshot = Node({"segments": snapshot.value})
    segments_by_gpu: dict[int, list[Node]] = {}
    for segment in snapshot.get_member("segments").list_elements():
        segments_by_gpu.setdefault(segment.get_member("device", 0).get_number(), []).append(segment)
    histories = dict(enumerate(snapshot.get_member("device_traces", []).list_elements()))
    used_gpus = sorted({*segments_by_gpu, *(gpu for gpu, history in histories.items() if history.get_as(list))})
    if gpu_index is None and len(used_gpus) > 1:
        raise SnapshotError(f"has data of the GPUs {used_gpus[:64]}; select one with --gpu N")
    if gpu_index is None:
        gpu_index = min(used_gpus, default=0)

    builder = TraceBuilder()
    for entry in histories.get(gpu_index, Node([])).list_elements():
        builder.add_history_entry(entry)
    for segment in segments_by_gpu.get(gpu_index, []):
        builder.add_final_segment(segment)
    if builder.allocation_count == 0:
        raise SnapshotError(f"has no allocation on GPU {gpu_index}")
    return [
        "ashlar-trace 1",
        f"# From a PyTorch memory snapshot of GPU {gpu_index}: each alloc and free_completed event.",
        f"# Allocations from before its history come first, in arbitrary order: {len(builder.initial_lines)}.",
        *builder.initial_lines,
        *builder.lines,
    ]


def main() -> None:
    """Print the trace, or exit with status 1 and the cause on standard error."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshot", type=Path, help="the file of torch.cuda.memory._dump_snapshot")
    parser.add_argument("--gpu", type=int, help="the index of the GPU, if the snapshot has several")
    arguments = parser.parse_args()
    try:
        print(*convert_snapshot(load_snapshot(arguments.snapshot), arguments.gpu), sep="\n")
    except (SnapshotError, OSError) as error:
        sys.exit(str(error))
    except MemoryError:
        sys.exit("needs more memory than the limit of 256 MiB plus 32 times its size, or than is available")


if __name__ == "__main__":
    main()
