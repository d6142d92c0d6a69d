import json
import time
from uuid import uuid4

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from jwt.algorithms import ECAlgorithm, RSAAlgorithm

from diarisk.errors import InputError
from tests.service.models import client_of

TOKEN, ISSUER, PUBLIC = "a-token-for-these-tests", "https://ehr.example", "https://risk.example/dm"
KEY, OTHER_KEY = (ec.generate_private_key(ec.SECP384R1()) for _ in range(2))
RSA_KEY = rsa.generate_private_key(65537, 2048)


def client_with(keys, folder):
    (folder / "keys.json").write_text(json.dumps({"keys": keys}))
    clients = [{"issuer": ISSUER, "jwks": folder / "keys.json"}]
    return client_of(tokens=[TOKEN], cds_clients=clients, public_url=PUBLIC)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    keys = [
        ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True) | {"kid": "ec"},
        RSAAlgorithm.to_jwk(RSA_KEY.public_key(), as_dict=True) | {"kid": "rsa"},
    ]
    return client_with(keys, tmp_path_factory.mktemp("keys"))


def signed(key=KEY, algorithm="ES384", header=None, age=0, life=300, **changes):
    now = int(time.time()) - age
    claims = {"iss": ISSUER, "aud": f"{PUBLIC}/cds-services", "iat": now, "exp": now + life}
    claims = {k: v for k, v in (claims | {"jti": str(uuid4())} | changes).items() if v is not None}
    return jwt.encode(claims, key, algorithm, {"kid": "ec"} | (header or {}))


def status(client, token, path="/cds-services"):
    return client.get(path, headers={"Authorization": f"Bearer {token}"}).status_code


def test_every_route_but_the_pages_needs_a_token(client):
    paths = client.get("/openapi.json").json()["paths"]
    for path, (method,) in paths.items():
        response = client.request(method, path)
        assert response.status_code == (200 if path == "/health" else 401), path
    assert client.post("/docs").headers["www-authenticate"] == "Bearer"
    assert [client.get(path).status_code for path in ("/docs", "/static/docs.css")] == [200, 200]


def test_bearer_tokens(client):
    assert [status(client, TOKEN, path) for path in ("/v1/model", "/cds-services")] == [200, 200]
    assert [status(client, token, "/v1/model") for token in (TOKEN[:-1], "")] == [401, 401]
    assert client.get(f"/v1/model?access_token={TOKEN}").status_code == 401


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"aud": ["another", f"{PUBLIC}/cds-services"]},
        {"key": RSA_KEY, "algorithm": "RS384", "header": {"kid": "rsa"}},
    ],
)
def test_a_signed_call_passes_once(client, options):
    token = signed(**options)
    assert [status(client, token), status(client, token)] == [200, 401]


@pytest.mark.parametrize(
    "options",
    [
        {"key": OTHER_KEY},
        {"key": None, "algorithm": "none"},
        {"key": "k" * 48, "algorithm": "HS384"},
        {"key": RSA_KEY, "algorithm": "RS384"},
        {"header": {"kid": "unknown"}},
        {"header": {"typ": "other"}},
        {"iss": "https://other.example"},
        {"aud": PUBLIC},
        {"aud": f"{PUBLIC}/cds-services/diabetes-screening"},
        {"age": 400},
        {"age": -400},
        {"life": 86_400},
        {"jti": None},
        {"jti": ["a"]},
        {"exp": None},
    ],
)
def test_a_faulty_jwt_is_refused(client, options):
    assert status(client, signed(**options)) == 401


def test_a_jwt_opens_only_the_cds_services(client):
    assert status(client, signed(aud=f"{PUBLIC}/v1/model"), "/v1/model") == 401


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([], "not a JSON Web Key Set"),
        ([{"kty": "oct", "k": "c2VjcmV0", "kid": "1"}], "no public EC or RSA key"),
        ([ECAlgorithm.to_jwk(KEY, as_dict=True) | {"kid": "1"}], "no public EC or RSA key"),
    ],
)
def test_unusable_keys_stop_the_start(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        client_with(keys, tmp_path)
