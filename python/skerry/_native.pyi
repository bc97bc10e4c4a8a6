from typing import Any

version: str

class DeviceError(RuntimeError): ...

def release_memory() -> None: ...

# The other functions are private to the package, which gives them typed wrappers.
def __getattr__(name: str) -> Any: ...
