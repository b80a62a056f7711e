PROGRAM = "password = 'hunter22'\napi_key = 'k-123456'\nprint('pw', password)\n"


def test_it_suggests_then_redacts_and_exports_stay_private(scrubjay, record_source, tmp_path):
    path = record_source(PROGRAM).path
    assert scrubjay("redact", path, "--json").rows == [{"suspects": ["api_key", "password"]}]
    refused = scrubjay("redact", path, "-o", "out.jay")
    assert refused.returncode == 1 and "api_key, password" in refused.stderr
    said = scrubjay("redact", path, "-o", "out.jay", "--name", "pass*").stdout
    assert "Left out: password." in said and "named like secrets: api_key." in said
    assert scrubjay("export", "out.jay", "-o", "out.html").returncode == 0
    page = tmp_path / "out.html"
    assert "hunter22" not in page.read_text() and page.stat().st_mode & 0o077 == 0
