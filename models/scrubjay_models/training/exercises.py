"""Calls that put standard modules to work, for those with few examples or none of their own.

Each runs in its module's namespace, as a doctest would. None touches a file or the network. They
lean to what generated operations teach badly: floats, bitwise work, formats and real text.
"""

_PRELUDE = """
_lines = (__doc__ or "").splitlines()[:40]
_words = sorted(name for name in globals() if len(name) < 24)[:60]
_numbers = [n * n * 37 % 1009 for n in range(1, 60)]
_prices = [round(n / 8, 2) for n in _numbers]
"""

_CALLS = {
    "colorsys": """
for r in range(9):
    for g in range(5):
        colour = (r / 8, g / 4, (r + g) % 5 / 10)
        hls_to_rgb(*rgb_to_hls(*colour)), hsv_to_rgb(*rgb_to_hsv(*colour)), rgb_to_yiq(*colour)
""",
    "statistics": """
for n in range(40):
    some = _prices[n : n + 4]
    median(some), fmean(some), quantiles(some), repr(NormalDist(some[0], 2.5) * 2 + some[1])
""",
    "base64": """
for word in _words:
    b32decode(b32encode(word.encode())), b85decode(b85encode(word.encode()))
""",
    "uuid": """
for n in _numbers:
    made = UUID(fields=(n, n // 2, n // 3, n % 256, n // 7, n), version=4)
    str(made), made.fields, made.variant, made.version
""",
    "ipaddress": """
for n in _numbers:
    net = ip_network(f"0.0.{n // 256}.{n % 256}/{20 + n % 12}", strict=False)
    str(net), net.broadcast_address, f"{net.network_address:#x}", str(ip_address(2**40 + n))
""",
    "calendar": """
for n in range(1, 13):
    month(1990 + 3 * n, n, w=n % 5), HTMLCalendar().formatmonth(2001, n), leapdays(1900, 1990 + n)
""",
    "textwrap": """
for n, line in enumerate(_lines + _words):
    fill(line, 8 + n % 20), shorten(line, 20), dedent(indent(line, "  "))
""",
    "pprint": """
for n in range(30):
    pformat({_words[n]: _prices[n : n + 3], "name": (_words[n + 1], None, n)}, width=12 + n)
""",
    "json.encoder": """
for n, line in enumerate(_words):
    JSONEncoder(indent=2).encode({line: [n, _prices[n % 50], True]})
    py_encode_basestring_ascii(line + chr(n * 5))
""",
    "urllib.parse": """
for n, word in enumerate(_words):
    url = urljoin("https://example.org/a/b", f"../{word}?{urlencode({word: chr(33 + n)})}#top")
    parse_qs(urlsplit(url).query), unquote(url)
""",
    "shlex": """
for line in _lines + _words:
    split(join(line.split()))
""",
    "string": """
for n in range(50):
    Formatter().format("{0:>8.2f}|{1:<10}|{2:04d}|{2:x}", _prices[n], _words[n % 9], _numbers[n])
    Formatter().format("{0:,.1f} {1:^7} {1:6d} {2!r:12}", _prices[n], _numbers[n], _words[n % 9])
""",
    "configparser": """
parser = ConfigParser()
parser.read_string("[main]\\n" + "\\n".join(f"{w}{n} = {n / 4}" for n, w in enumerate(_words)))
[parser.getfloat("main", key) for key in parser["main"]]
""",
    "re._parser": r"""
for word in _words:
    parse(rf"(?i)^({word}|[a-z_]\w*)\s*=(\d+?)$", len(word) % 2 * 8)
""",
}

EXERCISES = {module: _PRELUDE + calls for module, calls in _CALLS.items()}
