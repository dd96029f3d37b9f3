"""The lists behind the static rules: what may be imported, and what may not be touched."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _by_name(rules: dict[str, str]) -> dict[str, str]:
    return {name: rule for rule, names in rules.items() for name in names.split()}


PURE_STDLIB = _words(
    """abc array ast base64 binascii bisect calendar cmath codecs collections colorsys contextlib copy csv
    dataclasses datetime decimal difflib enum fnmatch fractions functools graphlib hashlib heapq hmac html io
    ipaddress itertools json keyword logging math numbers operator re reprlib shlex statistics string struct
    sys textwrap tomllib types typing unicodedata urllib.parse warnings zlib zoneinfo"""
)
"""The standard modules that any candidate may import. The lists below limit what it may use of them."""

RULES = {
    "dynamic-code": ("runs or imports code that is chosen at run time", "write the logic out directly"),
    "io": ("does input or output", "remove it: take values as parameters and return the result"),
    "clock": ("reads the clock", "compute the result from the parameters alone"),
    "exit": ("ends the process", "return a value or raise an ordinary exception"),
    "introspection": ("looks inside the interpreter", "use parameters and ordinary names instead"),
    "insecure": ("can run code or commands that are hidden in data", "parse or filter the data directly"),
    "global-state": (
        "changes a setting of the whole process",
        "leave settings to the application, or keep it local as `localcontext()` and `Random(seed)` do",
    ),
}
"""For each rule of purity: what the offending name does, and what to do instead."""

FORBIDDEN = _by_name(
    {
        "dynamic-code": """builtins.eval builtins.exec builtins.compile builtins.__import__ importlib runpy
            pkgutil zipimport pydoc code codeop timeit typing.get_type_hints typing.ForwardRef
            typing.evaluate_forward_ref types.CodeType types.FunctionType types.LambdaType""",
        "io": """builtins.open builtins.print builtins.input builtins.help builtins.breakpoint
            builtins.license builtins.credits builtins.copyright codecs.open json.tool ast.main base64.main
            base64.test calendar.main calendar.prcal calendar.prmonth calendar.prweek contextlib.chdir
            contextlib.redirect_stdout contextlib.redirect_stderr sys.stdin sys.stdout sys.stderr socket ssl
            shutil tempfile glob fileinput webbrowser urllib.request http.client http.server smtplib ftplib
            pprint.pprint pprint.pp gzip.open bz2.open lzma.open tarfile.open pathlib.Path.cwd
            pathlib.Path.home numpy.save numpy.savez numpy.savez_compressed numpy.savetxt numpy.memmap
            numpy.fromfile numpy.fromregex numpy.lib.npyio numpy.lib.format numpy.info numpy.show_config
            pandas.io pandas.ExcelFile pandas.ExcelWriter pandas.HDFStore pandas.show_versions
            logging.handlers logging.FileHandler logging.StreamHandler warnings.showwarning""",
        "clock": """time.time time.time_ns time.monotonic time.monotonic_ns time.perf_counter
            time.perf_counter_ns time.process_time time.process_time_ns time.thread_time time.thread_time_ns
            time.clock_gettime time.clock_gettime_ns time.sleep uuid.uuid1""",
        "exit": "builtins.exit builtins.quit builtins.SystemExit sys.exit os._exit os.abort os.kill signal",
        "introspection": """builtins.globals builtins.locals builtins.vars builtins.__builtins__
            builtins.__loader__ builtins.__spec__ inspect gc traceback types.ModuleType""",
        "insecure": """pickle.load pickle.loads pickle.Unpickler marshal.load marshal.loads shelve dill
            cloudpickle.load cloudpickle.loads joblib.load jsonpickle.decode torch.load yaml.unsafe_load
            yaml.unsafe_load_all yaml.full_load yaml.full_load_all subprocess pty os.system os.popen ctypes
            numpy.ctypeslib numpy.f2py pandas.read_pickle""",
        "global-state": """decimal.setcontext calendar.setfirstweekday codecs.register codecs.register_error
            sys.setrecursionlimit sys.set_int_max_str_digits numpy.seterr numpy.set_printoptions
            pandas.set_option random.seed random.setstate numpy.random.seed numpy.random.set_state
            locale.setlocale time.tzset logging.config zoneinfo._tzpath zoneinfo.ZoneInfo.clear_cache""",
    }
)
"""Dotted names, each with all that lies under it, and the rule that they break."""

RANDOM = _words("random numpy.random secrets uuid.uuid4")
SEEDED = _words("Random default_rng Generator RandomState SeedSequence PCG64 MT19937")
"""The members of those modules that give the same values for the same seed."""

LOGGER = "logging.Logger"
_LOG_CALLS = "debug info warning warn error exception critical fatal log"
LOGGER_MAKERS = _words("logging.getLogger logging.Logger logging.Logger.getChild logging.LoggerAdapter")
LOGGER_SETUP = _words("setLevel addHandler removeHandler addFilter removeFilter")
"""Methods that configure a logger, which is the application's job."""
WARNING_FILTERS = _words("warnings.simplefilter warnings.filterwarnings warnings.resetwarnings")
"""Allowed only inside `with warnings.catch_warnings():`, which undoes them."""

PARTLY_PURE = {
    "io": ("io", _words("StringIO BytesIO SEEK_SET SEEK_CUR SEEK_END")),
    "os": ("io", _words("path PathLike fspath fsencode fsdecode sep extsep pathsep linesep curdir pardir")),
    "os.path": (
        "io",
        _words("basename commonpath commonprefix dirname isabs join normcase normpath sep split splitext"),
    ),
    "sys": (
        "introspection",
        _words(
            """maxsize maxunicode float_info float_repr_style int_info hash_info byteorder intern version_info
            hexversion getrecursionlimit get_int_max_str_digits"""
        ),
    ),
    "logging": (
        "global-state",
        _words(
            f"""{_LOG_CALLS} getLogger getLevelName getLevelNamesMapping Logger LoggerAdapter NullHandler
            Formatter Filter LogRecord NOTSET DEBUG INFO WARNING WARN ERROR CRITICAL FATAL"""
        ),
    ),
    LOGGER: (
        "global-state",
        _words(f"{_LOG_CALLS} name level getChild getEffectiveLevel isEnabledFor addHandler"),
    ),
    "warnings": (
        "global-state",
        _words("warn deprecated catch_warnings simplefilter filterwarnings resetwarnings"),
    ),
    "zoneinfo": ("global-state", _words("ZoneInfo ZoneInfoNotFoundError available_timezones")),
    "asyncio": (
        "io",
        _words(
            """ALL_COMPLETED Barrier BoundedSemaphore CancelledError Condition Event FIRST_COMPLETED
            FIRST_EXCEPTION Future InvalidStateError LifoQueue Lock PriorityQueue Queue QueueEmpty QueueFull
            Semaphore Task TaskGroup TimeoutError as_completed create_task current_task ensure_future gather
            iscoroutine iscoroutinefunction isfuture shield sleep timeout wait wait_for"""
        ),
    ),
}
"""Modules and classes of which only the listed members may be used, and the rule that any other breaks."""

INTERNALS = _words(
    """__builtins__ __globals__ __subclasses__ __code__ __closure__ __self__ __loader__ __spec__ __import__
    f_back f_globals f_locals f_builtins f_code f_trace tb_frame gi_frame gi_code cr_frame cr_code ag_frame
    ag_code _getframe"""
)
"""Attributes that lead from any object to frames, code or modules."""

SYSTEM_MODULES = _words(
    "sys os builtins subprocess importlib inspect pickle marshal ctypes socket shutil pathlib gc warnings"
)
"""Modules that a third-party package may hold as an attribute, having imported them itself."""

CLOCK_METHODS = _words("now utcnow today")

IO_METHODS = {
    "pathlib": _words(
        """open read_text read_bytes write_text write_bytes touch mkdir rmdir unlink iterdir glob rglob
        exists is_file is_dir stat lstat chmod symlink_to hardlink_to readlink resolve expanduser"""
    ),
    "numpy": _words("tofile"),
    "pandas": _words("tofile to_pickle to_excel to_hdf to_sql to_feather to_stata to_clipboard"),
}
"""Methods that do I/O, on the objects of a module that the spec allows."""

FRAME_WRITERS = _words("to_csv to_json to_html to_xml to_latex to_markdown to_string to_parquet to_orc")
"""Methods of pandas that return their output, unless they are given somewhere to write it."""

TARGET_KEYWORDS = _words("path_or_buf path_or_buffer buf path")
ARRAY_READERS = _words("numpy.load numpy.loadtxt numpy.genfromtxt")
BUFFERS = _words("io.StringIO io.BytesIO")
