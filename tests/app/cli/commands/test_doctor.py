from tests.helpers.real_models import require


def test_a_sound_installation_passes_every_check(scrubjay):
    result = scrubjay("doctor", "--json")
    assert result.returncode == 0, result.stdout
    checks = {row["check"] for row in result.rows}
    assert checks == {"python", "recorder", "qt", "llama.cpp", "models", "folders"}


def test_a_damaged_model_and_a_broken_llama_cpp_are_problems(scrubjay, tmp_path, monkeypatch):
    require("llama_cpp")
    (tmp_path / "half.gguf").write_bytes(b"GGUF\3\0\0\0")
    monkeypatch.setenv("SCRUBJAY_MODELS", str(tmp_path))
    monkeypatch.setenv("LLAMA_CPP_LIB_PATH", str(tmp_path))
    result = scrubjay("doctor", "--only", "llama.cpp", "--only", "models")
    assert result.returncode == 1
    assert "llama.cpp cannot be loaded" in result.stdout
    assert "half.gguf is damaged" in result.stdout
    assert result.stderr == "scrubjay: There are problems to mend, under: llama.cpp, models.\n"
