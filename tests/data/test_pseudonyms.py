import os

import pytest

from diarisk.data import pseudonyms as module
from diarisk.data.pseudonyms import KEY_VARIABLE, pseudonyms
from diarisk.errors import InputError


def test_it_is_hmac_sha256(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "\x0b" * 20)  # RFC 4231, test case 1
    expected = "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"
    assert pseudonyms(["Hi There"]) == [expected]


def test_each_user_gets_a_private_key_that_lasts(monkeypatch, tmp_path):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    results = []
    for user in ("a", "a", "b"):
        monkeypatch.setattr(module, "user_config_path", lambda _, user=user: tmp_path / user)
        results.append(pseudonyms(["007"]))
    assert results[0] == results[1] != results[2]
    (key,) = (tmp_path / "a").iterdir()
    assert os.name == "nt" or key.stat().st_mode & 0o077 == 0


def test_a_short_key_is_refused(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "1234")
    with pytest.raises(InputError, match="too short"):
        pseudonyms(["007"])
