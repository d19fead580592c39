"""A store in S3-compatible storage. Its address, region and credentials are whatever boto3 finds."""

import os
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import md5
from http import HTTPStatus
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from core_runtime.errors import StoreError
from core_runtime.store.objects import PROBE, PROBE_TEXT, StoredObject
from core_runtime.workspace.redaction import without_urls

_CONFIG = Config(
    connect_timeout=5,
    read_timeout=20,
    retries={"mode": "standard", "total_max_attempts": 3},
    # Some compatible stores refuse boto3's own checksums. All take Content-MD5, which each write carries.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
_LOST_THE_RACE = ("PreconditionFailed", "NoSuchKey")
_WAITS_AFTER_A_CONFLICT = (0.05, 0.2, 0.8)
_ADVICE = (
    "Check the bucket, the network, AWS_ENDPOINT_URL, and that the AWS credentials have s3:GetObject, s3:PutObject "
    "and s3:ListBucket."
)


def s3_store(url: str) -> "S3Store":
    """A client is slow to make, so it is kept, but never across a fork or a change of its settings."""
    return _kept(url, os.getpid(), frozenset(one for one in os.environ.items() if one[0].startswith("AWS_")))


@lru_cache(maxsize=4)
def _kept(url: str, _process: int, _settings: frozenset[tuple[str, str]]) -> "S3Store":
    return S3Store(url)


class S3Store:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.url, self._bucket, self._prefix = url, parts.netloc, f"{parts.path.strip('/')}/".lstrip("/")
        with self._explained():
            self._client = boto3.Session().client("s3", config=_CONFIG)

    def get(self, key: str) -> StoredObject | None:
        with self._explained():
            try:
                return self._read(key)
            except ClientError as error:
                if _code(error) == "NoSuchKey" or (_code(error) == "AccessDenied" and self._is_absent(key)):
                    return None
                raise

    def _read(self, key: str) -> StoredObject:
        found = self._client.get_object(Bucket=self._bucket, Key=self._prefix + key)
        return StoredObject(found["Body"].read(), found["ETag"])

    def _is_absent(self, key: str) -> bool:
        """To whoever may not list the whole bucket, S3 denies a missing key just as it does a forbidden one.

        A listing of that key tells them apart. Failing that, the probe shows whether objects here may be read at all.
        """
        with suppress(ClientError):
            listed = self._client.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix + key, MaxKeys=1)
            return all(one["Key"] != self._prefix + key for one in listed.get("Contents", ()))
        with suppress(ClientError):
            return bool(self._read(PROBE))
        with suppress(ClientError):
            self._write(PROBE, PROBE_TEXT, None)
            return bool(self._read(PROBE))
        return False

    def swap(self, key: str, content: bytes, version: str | None) -> bool:
        with self._explained():
            try:
                self._write(key, content, version)
            except ClientError as error:
                if _code(error) not in _LOST_THE_RACE:
                    raise
                # A write whose reply was lost is sent again, and loses to itself. A log may have grown since.
                now, was_resent = self.get(key), error.response["ResponseMetadata"].get("RetryAttempts")
                return now is not None and (now.content.startswith(content) if was_resent else now.content == content)
        return True

    def _write(self, key: str, content: bytes, version: str | None) -> None:
        """Status 409 says only that another request was under way, and not that it won, so the write is made again."""
        request = {"IfNoneMatch": "*"} if version is None else {"IfMatch": version}
        request["ContentMD5"] = b64encode(md5(content, usedforsecurity=False).digest()).decode()
        for wait in (*_WAITS_AFTER_A_CONFLICT, None):
            try:
                self._client.put_object(Bucket=self._bucket, Key=self._prefix + key, Body=content, **request)
                return
            except ClientError as error:
                if wait is None or error.response["ResponseMetadata"]["HTTPStatusCode"] != HTTPStatus.CONFLICT:
                    raise
                time.sleep(wait)

    def keys(self, folder: str, after: str = "") -> Iterator[str]:
        start = {"StartAfter": self._prefix + after} if after else {}
        with self._explained():
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/", **start):
                yield from (one["Key"].removeprefix(self._prefix) for one in page.get("Contents", ()))

    def delete(self, key: str) -> None:
        with self._explained():
            self._client.delete_object(Bucket=self._bucket, Key=self._prefix + key)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            # The error quotes the endpoint's URL, which may hold a key, so it is no part of the traceback either.
            cause = without_urls(str(error))
            raise StoreError(f"The store {self.url} cannot be reached or used: {cause}. {_ADVICE}") from None


def _code(error: ClientError) -> str:
    return str(error.response["Error"].get("Code"))
