"""Requests to an OpenAI-compatible endpoint: one streamed reply, or its list of models. None is retried here."""

import asyncio
from collections.abc import Collection
from urllib.parse import urlsplit

import httpx2
import openai

from activities.model import chat_completions, diagnosis, model_list, quirks, reasoning, responses
from activities.model.batched_reads import read_in_batches
from activities.model.faults import UNREACHABLE, Fault
from activities.model.model_list import ListedModel
from activities.model.provider_error import IN_STREAM, ProviderError
from activities.model.request import Api, Prompt, Request
from activities.model.task import Reply
from copydesk.common import limits
from copydesk.common.addresses import is_loopback
from copydesk.config.agent import Agent
from copydesk.config.endpoints import Endpoint

_LIST_SECONDS = 10


def build_request(agent: Agent, prompt: Prompt, refused: Collection[str]) -> Request:
    """`refused` names the quirks that this model is known to have."""
    if quirks.CHAT in refused or (prompt.tools and quirks.TOOLS_IN_CHAT in refused):
        return Request(Api.RESPONSES, responses.request_body(agent, prompt, refused), refused)
    return Request(Api.CHAT_COMPLETIONS, chat_completions.request_body(agent, prompt, refused), refused)


class Provider:
    def __init__(self) -> None:
        self._clients: dict[tuple[str, str | None], openai.AsyncOpenAI] = {}

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.close()

    def _client(self, endpoint: Endpoint) -> openai.AsyncOpenAI:
        account = (endpoint.base_url, endpoint.key)
        if account not in self._clients:
            # A proxy cannot reach this machine's own ports.
            direct = is_loopback(urlsplit(endpoint.base_url).hostname or "")
            self._clients[account] = openai.AsyncOpenAI(
                base_url=endpoint.base_url,
                api_key=endpoint.key or "none",
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=10),  # The caller sets one deadline for the whole call.
                http_client=openai.DefaultAsyncHttpxClient(trust_env=not direct),
            )
        return self._clients[account]

    async def models(self, endpoint: Endpoint) -> list[ListedModel]:
        """Returns an empty list on any failure. Many endpoints list no models, and a key may lack the right to."""
        return (await self.models_and_status(endpoint))[0]

    async def models_and_status(self, endpoint: Endpoint) -> tuple[list[ListedModel], int | None]:
        """Also returns the HTTP status, if the request for the list was refused."""
        try:
            async with asyncio.timeout(_LIST_SECONDS):
                return model_list.models_in(await self._listing(endpoint)), None
        except openai.APIStatusError as error:
            return [], error.status_code
        except (openai.APIError, httpx2.HTTPError, ValueError, TimeoutError):
            return [], None

    async def _listing(self, endpoint: Endpoint) -> object:
        client = self._client(endpoint)
        try:
            return await client.get("/models", cast_to=object)
        except (openai.AuthenticationError, openai.BadRequestError):
            # Anthropic takes chat completions in OpenAI's way, but lists its models only in its own.
            headers: dict[str, str | openai.Omit] = {
                "x-api-key": endpoint.key or "none",
                "anthropic-version": "2023-06-01",
            }
            options: openai.RequestOptions = {
                "headers": headers | {"Authorization": openai.omit},
                "params": {"limit": 1000},
                "follow_redirects": False,  # A redirect to another host would carry this header along.
            }
            return await client.get("/models", cast_to=object, options=options)

    async def stream(self, agent: Agent, request: Request, reply: Reply) -> None:
        """Fills in `reply`, or raises a Fault."""
        reply.origin = reasoning.origin_of(agent.endpoint)
        try:
            await self._stream(agent, request, reply)
        except ProviderError as error:
            raise await self._diagnosed(agent, request, error) from None
        except (openai.APIConnectionError, httpx2.HTTPError):
            if reply.accepted:
                raise diagnosis.broken_stream(agent, "dropped the connection in the middle of its reply") from None
            fix = f"check {diagnosis.address_setting(agent)}, and that the server is running"
            raise Fault.refusal(
                UNREACHABLE, f"Cannot reach the model at {diagnosis.describe_address(agent)}", fix
            ) from None
        except openai.APIStatusError as error:
            reply.answered = True
            refusal = ProviderError(error.status_code, error.body, error.response.headers)
            raise await self._diagnosed(agent, request, refusal) from None
        except openai.APIError as error:
            raise await self._diagnosed(agent, request, ProviderError(IN_STREAM, error.body or error.message)) from None
        except (ValueError, AttributeError, TypeError, LookupError):
            raise diagnosis.broken_stream(agent, "answered with something that is not a model's reply") from None
        if fault := diagnosis.fault_in_ending(agent, reply):
            raise fault

    async def _stream(self, agent: Agent, request: Request, reply: Reply) -> None:
        reader = responses.EventReader(reply) if request.api is Api.RESPONSES else chat_completions.ChunkReader(reply)

        def read(chunk: object) -> None:
            if reply.raw is not None:
                reply.raw.append(chunk)
            if isinstance(chunk, list):  # Gemini wraps an error in a list.
                raise ProviderError(IN_STREAM, chunk)
            reader.read(chunk)
            reply.on_chunk()
            if reply.size > limits.REPLY_BYTES:
                raise Fault.too_large(agent, reply)

        # Chunks are read as plain JSON, because providers stray from OpenAI's shapes and the SDK's models are slow.
        stream = await self._client(agent.endpoint).post(
            request.api.value,
            body=request.body | {"stream": True},
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        reply.accepted = reply.answered = True
        async with stream:
            if "json" in stream.response.headers.get("content-type", ""):  # This server does not stream.
                await stream.response.aread()
                read(stream.response.json())
            else:
                reply.streamed = True
                await read_in_batches(stream, read)

    async def _diagnosed(self, agent: Agent, request: Request, error: ProviderError) -> Fault:
        fault = diagnosis.diagnose(agent, request, error)
        if fault.code == "no_such_model" and error.models_named:
            return diagnosis.no_such_model(agent, error, error.models_named)
        if fault.code == "no_such_model" or diagnosis.may_be_about_the_model(agent, fault, error):
            listed = await self.models(agent.endpoint)
            if listed and (fault.code == "no_such_model" or not model_list.find(listed, agent.endpoint.model)):
                return diagnosis.no_such_model(agent, error, [model.name for model in listed])
        return fault
