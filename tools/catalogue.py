"""Compile `translations/pt_BR/*.po` into the one catalogue that ships in the package."""

import io
import os
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "src" / "reta" / "messages" / "pt_BR" / "LC_MESSAGES" / "reta.mo"


def portuguese() -> Catalog:
    """Every area's translations, with Brazilian usage: zero takes the plural."""
    merged = Catalog(locale="pt_BR", fuzzy=False)
    merged.mime_headers = [("Plural-Forms", "nplurals=2; plural=(n != 1);")]
    for path in sorted((ROOT / "translations" / "pt_BR").glob("*.po")):
        with path.open("rb") as file:
            for message in read_po(file, locale="pt_BR", abort_invalid=True):
                if message.pluralizable:  # Babel pads to the three forms of CLDR's Portuguese
                    message.string = message.string[:2]
                if message.id:
                    merged[message.id] = message
    return merged


def compile_catalogue() -> None:
    compiled = io.BytesIO()
    write_mo(compiled, portuguese())
    # Parallel test workers all compile, so none may see a half-written file.
    draft = TARGET.with_name(f"{os.getpid()}.mo")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(compiled.getvalue())
    draft.replace(TARGET)


if __name__ == "__main__":
    compile_catalogue()
