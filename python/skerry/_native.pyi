from typing import Any

version: str

class DeviceError(RuntimeError): ...

# The functions are private to the package, which gives them typed wrappers.
def __getattr__(name: str) -> Any: ...
