"""Which code outside the project can lead to a skip, and so has to be read."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..python_versions import STDLIB
from .modules import Module, Modules
from .scopes import Import
from .syntax import Dotted, content

# Packages that do not use Airflow, by the name that is imported. They need not be installed for that to be known.
UNRELATED = frozenset(
    """
    PIL absl aiohttp airflow_client alembic anthropic arrow attr attrs azure backoff boto3 botocore bs4 cachetools
    cattrs certifi chardet click clickhouse_connect clickhouse_driver cloudpickle confluent_kafka croniter
    cryptography cx_Oracle dask dateutil dill docker dotenv duckdb elasticsearch fastapi fastparquet fiona fsspec
    ftputil furl gcsfs geojson geopandas git github google googleapiclient grpc gspread httpx hvac ijson jinja2 jira
    jmespath joblib jsonpath_ng jsonschema kafka kubernetes lightgbm loguru lxml magic markdown markupsafe marshmallow
    matplotlib minio more_itertools msgspec nbconvert nbformat networkx nltk numpy openai openpyxl opensearchpy
    oracledb orjson packaging pandas papermill paramiko pendulum pika plotly polars psutil psycopg psycopg2 py7zr
    pyarrow pydantic pymongo pymssql pymysql pyodbc pyproj pysftp pyspark pytz rasterio redis regex requests rich s3fs
    s3path scipy seaborn selenium setuptools shapely simplejson six sklearn slack_sdk slugify smart_open snowflake
    sqlalchemy sqlparse starlette statsmodels structlog tabulate tenacity tensorflow toml tomli torch tqdm
    transformers trino typing_extensions ujson unidecode urllib3 xarray xgboost xlrd xlsxwriter xmltodict yaml
    """.split()  # noqa: SIM905
)
# What these two can do is in `switches`, and a test compares that with their source.
_KNOWN_PROVIDERS = (("standard",), ("common", "compat"))
# The source of these providers raises a skip only in operators and sensors, so their hooks need not be installed.
_SURVEYED = re.compile(
    r"airflow\.providers\.(amazon|cncf\.kubernetes|common\.(io|sql)|databricks|dbt\.cloud|docker|ftp|google|http"
    r"|microsoft\.azure|mysql|postgres|sftp|slack|smtp|snowflake|sqlite|ssh)(\.\w+)*\.(hooks|notifications)\b"
)
_NAMES_A_SKIP = re.compile(
    rb"Skip\w*(Exception|Event|Mixin)|DownstreamTasksSkipped|ShortCircuitOperator|skip_all_except"
)
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^)]*|[^#\n]*)", re.MULTILINE)
_REQUIRES_AIRFLOW = re.compile(rb"^Requires-Dist: apache[-_]airflow(?![-_]client)(?!.*extra ==)", re.MULTILINE)
_SMALL = 200  # files


def is_airflows(name: Dotted) -> bool:
    """Airflow itself, of which only a few names matter. Our own operators for a dag.json count too."""
    if name[:2] == ("airflow", "providers"):
        return any(name[2 : 2 + len(each)] == each for each in _KNOWN_PROVIDERS)
    return name[:1] in (("airflow",), ("verdag",), (__name__.partition(".")[0],))


def is_well_known(name: Dotted) -> bool:
    """Whether it is known by its name alone that this code raises no skip of its own accord."""
    top = name[0] if name else ""
    return top in STDLIB or top in UNRELATED or is_airflows(name) or _is_surveyed(name)


def _is_surveyed(name: Dotted) -> bool:
    return name[:1] == ("airflow",) and bool(_SURVEYED.match(".".join(name)))


class Libraries:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._scan = functools.cache(_scan)
        self._dependents = functools.cache(_dependents)
        self._uses_airflow = functools.cache(self._package_uses_airflow)
        self._harmless: set[Module] = set()
        self.may_skip = functools.cache(self._may_skip)

    def has_to_be_read(self, name: Dotted) -> bool:
        """Whether the installed module of this name can lead to a skip."""
        found = [] if is_well_known(name) else self._modules.along(name)
        return bool(found) and self.may_skip(found[-1])

    def _may_skip(self, start: Module) -> bool:
        """By its text and that of all it imports, which is far cheaper than parsing them."""
        seen, waiting = {start}, [start]
        while waiting:
            module = waiting.pop()
            if not module.file or module in self._harmless or is_well_known(module.name):
                continue
            if not self._uses_airflow(module.name[0]):
                continue
            suspect, imports = self._scan(module.file)
            if suspect:
                return True
            names = [name for each in imports if not is_well_known(name := module.absolute(each))]
            found = {last for name in names for last in self._modules.along(name)[-1:]} - seen
            seen |= found
            waiting += found
        self._harmless |= seen
        return False

    def _package_uses_airflow(self, top: str) -> bool:
        """A team's own library often leaves Airflow out of its requirements, so a small one is searched as well."""
        if top == "airflow" or top in self._dependents():
            return True
        seen, waiting = {top}, [top]
        while waiting:
            module = self._modules.top(waiting.pop(), None)
            files = [] if module is None else list(islice(_files_of(module), _SMALL + 1))
            imports = [each for file in files if len(files) <= _SMALL for each in self._scan(file)[1]]
            tops = {each.path[0] for each in imports if each.path and not each.level} - seen
            if "airflow" in tops or tops & self._dependents():
                return True
            seen |= tops
            waiting += [each for each in tops if not is_well_known((each,))]
        return False


def _files_of(module: Module) -> Iterator[str]:
    yield from [module.file] if module.file and not module.folders else []
    yield from (str(file) for folder in module.folders for file in Path(folder).rglob("*.py"))


def _scan(file: str) -> tuple[bool, list[Import]]:
    """Whether it names a skip or has no source, and what it imports."""
    if not file.endswith(".py") or (text := content(file)) is None:
        return True, []
    imports = []
    for dots, module, names in _IMPORT.findall(text):
        inside = module.decode().split(".") if module else []
        named = re.findall(r"[\w.]+|\*", re.sub(r"#.*|\bas\s+\w+", "", names.decode(errors="replace")))
        imports += [Import(len(dots), (*inside, *each.split("."))) for each in named]
    return bool(_NAMES_A_SKIP.search(text)), imports


def _dependents() -> set[str]:
    """The top modules of the installed packages that require Airflow."""
    tops = set[str]()
    for record in (each for folder in sys.path for each in Path(folder).glob("*.dist-info/RECORD")):
        with suppress(OSError):
            if _REQUIRES_AIRFLOW.search(record.with_name("METADATA").read_bytes()):
                tops.update(re.findall(r"^\w+(?=/|\.py|\.[^/\n]*so,)", record.read_text("utf-8"), re.MULTILINE))
    return tops - {"airflow"}
