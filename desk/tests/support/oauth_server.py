"""The OAuth half of the stand-in for Robinhood: public clients, PKCE, and tokens that rotate."""

import hashlib
import json
import secrets
from base64 import urlsafe_b64encode
from urllib.parse import parse_qsl, urlencode

from tests.support.loopback import Http


def _reply(status=200, **fields):
    return Http(status, json.dumps(fields))


class Authority:
    def __init__(self, origin):
        self.origin, self.resource = origin, f"{origin}/mcp/trading"
        self.clients, self.codes, self.grants, self.issued = {}, {}, [], []
        self.access_tokens, self.refresh_tokens = set(), {}
        self.user_agrees, self.lifetime = True, 665_000

    def challenge(self):
        metadata = f"{self.origin}/.well-known/oauth-protected-resource/mcp/trading"
        return Http(401, "", {"WWW-Authenticate": f'Bearer resource_metadata="{metadata}"'})

    def answer(self, method, url, body):
        match method, url.path:
            case "GET", "/.well-known/oauth-protected-resource/mcp/trading":
                return _reply(resource=self.resource, authorization_servers=[self.resource])
            case "GET", "/.well-known/oauth-authorization-server/mcp/trading":
                return self._metadata()
            case "POST", "/oauth/trading/register":
                client_id = secrets.token_hex(8)
                self.clients[client_id] = json.loads(body)
                return _reply(201, client_id=client_id, **self.clients[client_id])
            case "GET", "/oauth":
                return self._authorize(dict(parse_qsl(url.query)))
            case "POST", "/oauth2/token/":
                return self._token(dict(parse_qsl(body.decode())))
        return _reply(404)

    def _metadata(self):
        return _reply(
            issuer=self.resource,
            authorization_endpoint=f"{self.origin}/oauth",
            token_endpoint=f"{self.origin}/oauth2/token/",
            registration_endpoint=f"{self.origin}/oauth/trading/register",
            response_types_supported=["code"],
            grant_types_supported=["authorization_code", "refresh_token"],
            code_challenge_methods_supported=["S256"],
            token_endpoint_auth_methods_supported=["none"],
        )

    def _authorize(self, query):
        registered = self.clients.get(query["client_id"], {}).get("redirect_uris", ())
        terms = (query["response_type"], query["code_challenge_method"], query["scope"])
        if query["redirect_uri"] not in registered or terms != ("code", "S256", "internal"):
            return _reply(400, error="invalid_request")
        self.codes[code := secrets.token_hex(8)] = query
        outcome = {"code": code} if self.user_agrees else {"error": "access_denied"}
        back = f"{query['redirect_uri']}?{urlencode(outcome | {'state': query['state']})}"
        return Http(302, "", {"Location": back})

    def _token(self, form):
        self.grants.append(form["grant_type"])
        if form["grant_type"] == "refresh_token":
            valid = self.refresh_tokens.pop(form["refresh_token"], None) == form["client_id"]
        else:
            asked = self.codes.pop(form["code"], {})
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            proof = form | {"code_challenge": urlsafe_b64encode(digest).decode().rstrip("=")}
            bound = ("client_id", "redirect_uri", "code_challenge")
            valid = all(asked.get(name) == proof[name] for name in bound)
        if not valid:
            return _reply(400, error="invalid_grant")
        access, refresh = secrets.token_urlsafe(700), secrets.token_urlsafe(24)
        self.issued += [access, refresh]
        self.access_tokens.add(access)
        self.refresh_tokens[refresh] = form["client_id"]
        return _reply(
            access_token=access,
            refresh_token=refresh,
            token_type="Bearer",
            expires_in=self.lifetime,
            scope="internal",
        )
