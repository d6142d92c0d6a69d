import pytest

from diarisk.errors import InputError
from diarisk.service.settings import read_settings

TOKEN = "a-token-for-these-tests"


def from_file(tmp_path, text, tokens="", **options):
    (tmp_path / "service.toml").write_text(text, "utf-8-sig")
    return read_settings(tmp_path / "service.toml", tokens, **options)


def test_the_default_is_loopback_alone():
    settings = read_settings(None)
    assert (settings.host, settings.host_names) == ("127.0.0.1", {"localhost", "127.0.0.1", "::1"})
    assert settings.fhir_servers == settings.cors_origins == ()


@pytest.mark.parametrize(
    "text",
    [
        'host = "0.0.0.0"',
        'host = "::"',
        'host = ""',
        'host = "risk.example"',
        'allowed_hosts = ["risk.example"]',
        'public_url = "https://risk.example"',
    ],
)
def test_any_other_address_needs_authentication(tmp_path, text):
    with pytest.raises(InputError, match=r"callers must authenticate. Set DIARISK_TOKENS"):
        from_file(tmp_path, text)
    assert from_file(tmp_path, text, TOKEN).authenticates


def test_options_win_and_paths_start_from_the_file(tmp_path):
    text = 'port = 1\npublic_url = "https://r.example/"\n[[cds_clients]]\nissuer = "e"\njwks = "k"'
    settings = from_file(tmp_path, text, f"{TOKEN}, {TOKEN}2", port=2, host=None)
    assert (settings.port, settings.public_url) == (2, "https://r.example")
    assert (settings.cds_clients[0].jwks, len(settings.tokens)) == (tmp_path / "k", 2)
    assert TOKEN not in repr(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("token = 'x'", "Setting token: there is no such setting"),
        ("tokens = ['hunter2']", "at least 16"),
        ("cors_origins = ['*']", "Setting cors_origins: give a URL"),
        ("cors_origins = ['https://a.example/app']", "no path"),
        ("allowed_hosts = ['*']", "one host name"),
        ("fhir_servers = ['http://ehr.example/r4']", "must be reached by https"),
        ("condition_codes = {'a|b' = 'bmi'}", "yes/no variable"),
        ("cds_clients = [{issuer = 'e', jwks = 'k'}]", "needs public_url"),
        ("tls_key = 'k'", "together"),
        ("port = ", "is not TOML"),
    ],
)
def test_a_faulty_setting_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        from_file(tmp_path, text)
    assert "hunter2" not in str(caught.value)
