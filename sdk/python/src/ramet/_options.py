"""The keyword arguments of the client's methods, and the requests that they become."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar

import pydantic

from . import models
from .errors import Invalid

Model = TypeVar("Model", bound=pydantic.BaseModel)
HostPath = str | os.PathLike[str]


class CloneOptions(TypedDict, total=False):
    """The fields of `models.NewVm` that a clone takes."""

    name: str
    labels: Mapping[str, str]
    environment: Mapping[str, str]
    ports: Sequence[int | str]
    egress: Literal["allow", "public", "deny"]
    allow: Sequence[str]
    secrets: Sequence[str]
    """Each as NAME or NAME=VARIABLE."""
    ttl_seconds: int
    wait: bool
    """Whether to return only once it is healthy, as by default."""
    keep: bool
    """Whether it outlives this program."""


class RunOptions(CloneOptions, total=False):
    """The fields of `models.NewVm`."""

    command: Sequence[str]
    entrypoint: Sequence[str]
    working_directory: str
    user: str
    cpus: int
    memory_mib: int
    mounts: Sequence[str]
    health_command: str
    hypervisor: str


class CommandOptions(TypedDict, total=False):
    """The fields of `models.Command`."""

    environment: Mapping[str, str]
    working_directory: str
    user: str
    input: str
    timeout_seconds: int


def request(model: type[Model], **fields: Any) -> Model:
    try:
        return model.model_validate(fields)
    except pydantic.ValidationError as error:
        raise Invalid("; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())) from None


def new_vm(options: CloneOptions, *, image: str | None = None, snapshot: str | None = None) -> models.NewVm:
    fields: dict[str, Any] = {"wait": True, **options}
    fields.pop("keep", None)
    if "ports" in fields:
        fields["ports"] = [str(port) for port in listed("ports", fields["ports"])]
    vm = request(models.NewVm, image=image and _absolute_image(image), snapshot=snapshot, **fields)
    vm.mounts = vm.mounts and [os.path.join(os.getcwd(), mount) if mount.startswith(".") else mount for mount in vm.mounts]
    return vm


def project(files: Sequence[HostPath], directory: HostPath | None, environment: Mapping[str, str] | None) -> models.Project:
    paths = [os.path.abspath(file) for file in files]
    if directory is None:
        directory = os.path.dirname(paths[0]) if paths else os.getcwd()
    if environment is None:
        # JSON cannot carry a value that is not UTF-8.
        environment = {name: value for name, value in os.environ.items() if _is_unicode(name + value)}
    return request(models.Project, directory=os.path.abspath(directory), files=paths or None, environment=environment)


def listed(option: str, values: Sequence[Any]) -> list[Any]:
    """Refuses a string, which would be taken letter by letter."""
    if isinstance(values, str) or not isinstance(values, Sequence):
        raise Invalid(f"{option} takes a list, such as [{values!r}]")
    return list(values)


def _absolute_image(image: str) -> str:
    scheme, _, path = image.partition(":")
    return f"{scheme}:{os.path.join(os.getcwd(), path)}" if path and scheme in ("oci", "oci-archive", "docker-archive") else image


def _is_unicode(text: str) -> bool:
    return not any("\ud800" <= letter <= "\udfff" for letter in text)
