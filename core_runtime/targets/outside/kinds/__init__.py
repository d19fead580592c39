"""How each kind of outside target is opened. Its settings are in `settings.SETTINGS_BY_KIND`."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from core_runtime.targets.outside.calls import Caller
from core_runtime.targets.outside.kinds.http import open_http
from core_runtime.targets.outside.kinds.openai import open_openai
from core_runtime.targets.outside.kinds.python import open_python
from core_runtime.targets.outside.kinds.recorded import open_recorded
from core_runtime.targets.outside.settings import OutsideTarget

OPENERS: dict[str, Callable[[OutsideTarget], AbstractAsyncContextManager[Caller]]] = {
    "openai": open_openai,
    "http": open_http,
    "python": open_python,
    "recorded": open_recorded,
}
