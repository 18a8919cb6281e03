"""How every result names a Kubernetes object."""

import msgspec


class ObjectRef(msgspec.Struct, frozen=True, kw_only=True):
    api_version: str = ""
    kind: str
    namespace: str | None = None
    name: str = ""
    file: str | None = None
    line: int | None = None

    @property
    def title(self) -> str:
        """As in "Deployment shop/web"."""
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}".rstrip()

    @property
    def place(self) -> str:
        """FILE:LINE, which editors and terminals can follow. Empty for an object that no file holds."""
        return f"{self.file}:{self.line}" if self.file else ""
