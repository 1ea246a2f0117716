"""The allow-lists. Whatever is not named here gives each task an import of its own.

Something is harmless if its result follows from its arguments, and it changes nothing outside the process's memory.
"""

import sys
from types import BuiltinFunctionType, ModuleType
from typing import Any


def _names(**owners: str) -> set[str]:
    return {f"{owner}.{name}" for owner, names in owners.items() for name in names.split()}


# Native modules and types, all of whose functions are harmless.
_OWNERS = frozenset(
    """
    _abc _ast _bisect _blake2 _codecs _collections _contextvars _functools _hashlib _heapq _json _md5 _operator _sha1
    _sha2 _sha256 _sha3 _sha512 _sre _stat _string _struct _typing _weakref binascii cmath itertools math unicodedata
    BaseException Context ContextVar Decimal GenericAlias HASH Match OrderedDict Pattern RLock ReferenceType StringIO
    BytesIO Struct ZoneInfo _lru_cache_wrapper bool bytearray bytes chain classmethod code complex defaultdict deque
    dict dict_items dict_keys float frozenset function generator int list lock mappingproxy memoryview object partial
    HashTrieMap HashTrieSet List property range set slice staticmethod str timedelta timezone tuple type tzinfo
    """.split()  # noqa: SIM905
)
_OF_DATES = """__new__ __reduce__ __reduce_ex__ __format__ astimezone combine ctime date dst fromisocalendar
    fromisoformat fromordinal fromtimestamp isocalendar isoformat isoweekday replace strftime strptime time timestamp
    timetuple timetz toordinal tzname utcfromtimestamp utcoffset utctimetuple weekday"""
_FUNCTIONS = _names(
    # `open` and `exec` are judged by what they go on to do.
    builtins="""__build_class__ __import__ abs all any ascii bin callable chr compile delattr dir divmod eval exec
        format getattr globals hasattr hash hex id isinstance issubclass iter len locals max min next oct ord pow print
        repr round setattr sorted sum vars""",
    io="open text_encoding",
    _io="open text_encoding",
    sys="_getframe _getframemodulename exc_info exception getrecursionlimit getfilesystemencoding intern",
    posix="_path_normpath _path_splitroot_ex fspath getcwd putenv unsetenv",
    _thread="allocate_lock get_ident",
    _warnings="warn _filters_mutated",
    datetime=_OF_DATES,
    date=_OF_DATES,
    time="__reduce__ __reduce_ex__ fromisoformat isoformat replace utcoffset",
    _pendulum="days_in_year is_leap is_long_year parse_iso8601 precise_diff week_day",
    SchemaValidator="validate_python validate_assignment",
)

AUDIT_EVENTS = frozenset(
    {"builtins.id", "code.__new__", "compile", "exec", "function.__new__", "import", "os.putenv", "os.unsetenv"}
    | _names(object="__delattr__ __getattr__ __setattr__", sys="_getframe _getframemodulename")
)

# Python functions and modules that do more than the above, and none of it reaches the caller or outlasts the call.
# The user's own code is judged even when one of these calls it.
_UNSEEN = {
    "importlib._bootstrap": None,
    "importlib._bootstrap_external": None,
    "_frozen_importlib": None,
    "_frozen_importlib_external": None,
    "zipimport": None,
    # These write a line of output.
    "logging": {"Logger._log"},
    "structlog._base": {"BoundLoggerBase._proxy_to_logger"},
    "warnings": {"_showwarnmsg"},
    # These read the code itself, the installed packages or the time zone database.
    "inspect": {"getsourcelines", "getsourcefile", "getmodule"},
    "linecache": None,
    "importlib.metadata": None,
    "importlib_metadata": None,
    "airflow.sdk.providers_manager_runtime": None,
    "pendulum.tz.timezone": {"Timezone.__new__"},
    "pendulum.tz.local_timezone": {"get_local_timezone"},
    "zoneinfo._tzpath": None,
    "zoneinfo._common": None,
    "_strptime": None,
    "verdag.runtime.stored_code.files": None,
}
# These are unseen too, as long as they meet no link: `Path(__file__).resolve()` is in many files.
RESOLVING = {("pathlib", "Path.resolve"), ("pathlib._local", "Path.resolve"), ("posixpath", "realpath")}
_TRUSTED_PACKAGES = (
    *("airflow", "verdag", "pendulum", "dateutil", "jinja2", "jsonschema", "yaml"),
    *("airflow.providers.standard", "airflow.providers.common", "airflow.providers.common.compat"),
)


def is_unseen(module: str, function: str) -> bool:
    return module in _UNSEEN and ((functions := _UNSEEN[module]) is None or function in functions)


def is_time_zone(path: str) -> bool:
    return "/zoneinfo/" in path or path in ("/etc/localtime", "/etc/timezone")


def is_trusted_import(module: str) -> bool:
    """Whether the top level of this installed module, with all that it imports, is known to be safe to fork after."""
    parts = module.split(".")
    if parts[:2] == ["airflow", "providers"] and len(parts) > 2:
        return ".".join(parts[: 4 if parts[2] == "common" else 3]) in _TRUSTED_PACKAGES
    return parts[0] in _TRUSTED_PACKAGES or parts[0] in sys.stdlib_module_names


def name_if_unknown(function: BuiltinFunctionType | Any) -> str | None:
    """The name of a native function, unless it is harmless."""
    bound, name = getattr(function, "__self__", None), function.__name__
    if bound is None or isinstance(bound, ModuleType):
        owner = (getattr(function, "__module__", None) or function.__qualname__.partition(".")[0]).rpartition(".")[2]
    else:
        kinds = (*(bound.__mro__ if isinstance(bound, type) else ()), *type(bound).__mro__)
        owner = next((kind.__name__ for kind in kinds if _is_native(vars(kind).get(name))), type(bound).__name__)
    if owner in _OWNERS or f"{owner}.{name}" in _FUNCTIONS:
        return None
    return f"{'os' if owner == 'posix' else owner}.{name}"


def _is_native(attribute: object) -> bool:
    attribute = getattr(attribute, "__wrapped__", attribute) if isinstance(attribute, staticmethod) else attribute
    return type(attribute).__name__ in ("method_descriptor", "classmethod_descriptor", "builtin_function_or_method")


def is_plain_type(kind: type) -> bool:
    """Whether an instance of this native type holds nothing but values."""
    return kind.__module__ in ("builtins", "types", "typing") or not _OWNERS.isdisjoint(
        (kind.__name__, kind.__module__, f"_{kind.__module__}")
    )
