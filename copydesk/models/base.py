"""The base of the types that commands import."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Its validator is built when it is first used, since a command uses only a few of these types."""

    model_config = ConfigDict(defer_build=True)
