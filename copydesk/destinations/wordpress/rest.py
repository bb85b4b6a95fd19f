"""Calls to WordPress's REST API, with its refusals in our words."""

from base64 import b64encode
from typing import Any

import httpx2

from copydesk.destinations.destination import NotDelivered
from copydesk.destinations.over_http import HttpDestination
from copydesk.models.destinations import WordPressSettings

_TOO_LARGE = ("rest_upload_file_too_big", "rest_upload_limited_space", "rest_upload_user_quota_exceeded")


class RestApi(HttpDestination[WordPressSettings]):
    async def call(self, method: str, route: str, params: dict[str, Any] | None = None, **options: Any) -> Any:
        """The answer's JSON. A refusal has WordPress's own `code` and `data` in its params."""
        login = b64encode(f"{self.settings.user}:{self.secret(self.settings.password_env)}".encode()).decode()
        self._secrets.append(login)
        headers = {"Authorization": f"Basic {login}", **options.pop("headers", {})}
        # `/wp-json/` needs pretty permalinks, and this form works on every site.
        query = {"rest_route": f"/wp/v2/{route}", **(params or {})}
        response = await self.request(method, f"{self.settings.url}/", params=query, headers=headers, **options)
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if response.is_success and answer is not None:
            return answer
        raise self._refusal_in(response, answer if isinstance(answer, dict) else {})

    def _refusal_in(self, response: httpx2.Response, answer: dict[str, Any]) -> NotDelivered:
        code, said, settings = str(answer.get("code", "")), answer.get("message"), self.settings
        if response.status_code == 413 or code in _TOO_LARGE:
            why, problem = "too_large", "WordPress takes nothing so large; raise the site's upload limit"
        elif response.status_code == 401:
            why = "login"
            problem = (
                f'WordPress does not take the password of "{settings.user}"; make an application password in that '
                f"user's profile, and put it in {settings.password_env}"
            )
        elif not said or code == "rest_no_route":
            why = "address"
            problem = f"{settings.url} answered {response.status_code}, and not as WordPress's API does; check its url"
        elif response.status_code == 403:
            why, problem = "role", f'WordPress says: "{said}" Give "{settings.user}" the role of editor'
        else:
            why, problem = "refused", f'WordPress says: "{said}" ({code})'
        data = answer.get("data")
        return self.refusal(
            why, problem, answer=code[:100], term=data.get("term_id") if isinstance(data, dict) else None
        )
