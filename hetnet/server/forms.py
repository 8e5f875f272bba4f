"""Bodies that are not JSON."""

from urllib.parse import parse_qs

from fastapi import HTTPException, Request

FORM = "application/x-www-form-urlencoded"


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def utf8(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise HTTPException(400, "The request is not in UTF-8.") from error


def parameters(data: bytes) -> dict[str, list[str]]:
    """Those of a form or a query string. Broken characters are refused, never replaced."""
    try:
        return parse_qs(utf8(data), keep_blank_values=True, errors="strict", max_num_fields=1000)
    except UnicodeDecodeError as error:
        raise HTTPException(400, "The parameters are not in UTF-8.") from error
    except ValueError as error:
        raise HTTPException(400, "There are more than 1,000 parameters.") from error
