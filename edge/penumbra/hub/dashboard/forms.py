"""Reads what a browser sends into a checked model."""

import asyncio
from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from penumbra.common.settings_file import describe_problems
from penumbra.contract.language import tr

_BODY_WITHIN_S = 5


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


_AForm = TypeVar("_AForm", bound=Form)


async def posted(request: web.Request, form: type[_AForm]) -> _AForm:
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send application/json.")
    try:
        return form.model_validate_json(await asyncio.wait_for(request.read(), _BODY_WITHIN_S))
    except asyncio.TimeoutError:
        raise web.HTTPRequestTimeout from None
    except ValidationError as error:
        raise _refusal(error, form) from None


def queried(request: web.Request, form: type[_AForm]) -> _AForm:
    try:
        return form.model_validate(dict(request.query))
    except ValidationError as error:
        raise _refusal(error, form) from None


def _refusal(error: ValidationError, form: type[Form]) -> web.HTTPBadRequest:
    cause = describe_problems(error, form.model_fields, {})
    return web.HTTPBadRequest(text=tr("An entry is not valid: {cause}.", cause=cause))
