from typing import Any

def use_loader_of(library: bytes, /) -> None:
    """From now on, calls the OpenCL functions that this library, which is loaded, calls."""

def make_plan(context: int, device: int, request: tuple[Any, ...], /) -> object: ...
def enqueue(plan: object, queue: int, event_to_wait_for: int, /, *buffers: int) -> int:
    """Takes the input, the output and any filter. Returns an event, which the caller owns."""

def clear_cache() -> None: ...
