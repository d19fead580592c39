"""A store in S3-compatible storage. Its address, region and credentials are whatever boto3 finds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from core_runtime.errors import StoreError
from core_runtime.releases.store.objects import StoredObject

_CONFIG = Config(connect_timeout=5, read_timeout=20, retries={"mode": "standard", "total_max_attempts": 3})
_LOST_THE_RACE = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
_ADVICE = "Check the bucket, the network, AWS_ENDPOINT_URL and the AWS credentials."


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
                found = self._client.get_object(Bucket=self._bucket, Key=self._prefix + key)
            except self._client.exceptions.NoSuchKey:
                return None
            return StoredObject(found["Body"].read(), found["ETag"])

    def swap(self, key: str, content: bytes, version: str | None) -> bool:
        condition = {"IfNoneMatch": "*"} if version is None else {"IfMatch": version}
        with self._explained():
            try:
                self._client.put_object(Bucket=self._bucket, Key=self._prefix + key, Body=content, **condition)
            except ClientError as error:
                if error.response["Error"]["Code"] in _LOST_THE_RACE:
                    return False
                raise
        return True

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
            raise StoreError(f"The store {self.url} cannot be reached or used: {error}. {_ADVICE}") from error
