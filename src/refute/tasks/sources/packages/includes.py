"""A source with the headers that it includes, from wherever in a package they lie."""

import os
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from refute.core.program import Program
from refute.languages.registry import language_of, language_of_file
from refute.storage.text import encodable
from refute.tasks.sources.packages.programs import MAX_FILES
from refute.tasks.sources.packages.tree import Unusable


def read_with_headers(
    main: Path,
    lang: str,
    read: Callable[[Path], str],
    search: Sequence[Path],
    generated: Mapping[Path, str],
) -> Program:
    """A header is looked for beside its user, and then in the folders `search`.

    A task's files all lie below its main one, so a header from above is moved, and its #include
    follows it. `generated` are the headers that the package's own tools would write.
    """
    if not (language := language_of(lang)):
        raise Unusable(f"it is in {lang}")
    names = {main: ""}
    queue = [main]

    def new_name(user: Path, written: str, _is_quoted: bool) -> str | None:
        if "." not in written:  # a compiled `a.cpp` named `map` is not the standard header
            return None
        places = (Path(os.path.normpath(folder / written)) for folder in (user.parent, *search))
        path = next((p for p in places if p in generated or os.path.isfile(p)), None)
        if path is None or posixpath.isabs(written):
            return None
        natural = posixpath.normpath(posixpath.join(posixpath.dirname(names[user]), written))
        if path not in names:
            name = encodable(re.sub(r"^(\.\./)+", "", natural))
            while name in names.values() or language_of_file(Path(name)):
                name += ".h"
            names[path] = name
            queue.append(path)
        return None if names[path] == natural else names[path]

    texts = {}
    for user in queue:
        text = generated[user] if user in generated else read(user)
        texts[names[user]] = language.with_moved_files(text, partial(new_name, user))
        if len(queue) > MAX_FILES:
            raise Unusable(f"it has over {MAX_FILES} files")
    if not (code := texts.pop("")).strip():
        raise Unusable("it is empty")
    if "testlib.h" in language.needed_files(code) and "testlib.h" not in texts:
        raise Unusable("its header testlib.h is missing")
    return Program(code, lang, tuple(sorted(texts.items())))
