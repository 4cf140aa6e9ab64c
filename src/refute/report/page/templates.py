"""What every page shares: its style, its switch of themes, and a policy that allows no request."""

import base64
import hashlib
from collections.abc import Sequence

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def environment_of(package: str) -> Environment:
    """Finds files in the package's `assets`, or else among the shared ones."""
    loaders = [PackageLoader(each, "assets") for each in (package, __package__)]
    return Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def fill(environment: Environment, template: str, assets: Sequence[str], **values: object) -> bytes:
    """The template extends frame.html. `assets` are the page's own styles and scripts."""

    def joined(suffix: str) -> str:
        assert environment.loader
        names = (name for name in ("page.css", "theme.js", *assets) if name.endswith(suffix))
        return "\n".join(environment.loader.get_source(environment, name)[0] for name in names)

    style, script = joined(".css"), joined(".js")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    )
    page = environment.get_template(template)
    return page.render(style=style, script=script, policy=policy, **values).encode(errors="replace")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
