"""`tickerdesk install`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from ...core.discovery import load, module_names
from ...core.errors import BadInput
from ...core.settings import Settings
from ...core.storage.files import make_folder
from ...server import tools
from ...server.app import chosen_toolsets
from ...server.relay import check_url
from .. import claude_desktop, editors, registration
from ..editors import Editor
from ..flags import MARKET, Json, MarketFlags, Switch
from ..output import note, show
from ..registration import ALLOW_RULE, NAME, Client, local_entry, remote_entry, title_of

OFFER = (
    "Claude Code asks before each of a run's tools. To let a run go unasked, repeat this command "
    f"with --allow, which adds the rule {ALLOW_RULE} to its settings."
)
CONTACT_VARIABLE = "TRADINGAGENTS_SEC_CONTACT"
CONTACT_QUESTION = (
    "The SEC asks for a contact before it serves US filings and accounts. It is sent only to the "
    "SEC.\nYour name and e-mail, or Enter to do without:"
)
CONTACT_OFFER = (
    "Runs will lack US filings: the SEC asks for a contact. To give yours, repeat this command "
    'with --sec-contact "NAME E-MAIL".'
)


def command(
    client: Literal[Client, Editor],
    *,
    url: str | None = None,
    toolsets: str | None = None,
    sec_contact: str | None = None,
    demo: Switch = False,
    allow: Switch = False,
    config: Path | None = None,
    only_print: Annotated[bool, Parameter(name="--print", negative="")] = False,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """Register Tickerdesk with a Claude client, or print the entry for another.

    Other entries are kept, and a backup is made.

    Args:
        client: For cursor, vscode and codex, the entry is printed.
        url: Use a running server, such as http://127.0.0.1:8001/mcp, rather than start one.
        toolsets: A comma list, or `all`.
        sec_contact: Your name and e-mail, which the SEC asks for. A terminal is asked for it.
        demo: Serve fictional companies.
        allow: Let Claude Code call the tools unasked, but for those that overwrite or cancel.
        config: The client's config file, if it is not in the usual place.
        only_print: Print the entry, and change nothing.
    """
    # The home is written as given: a demo server finds its own folder in it.
    settings = flags.settings(toolsets=toolsets, sec_contact=sec_contact or None, demo=False)
    # A client shows a server that cannot start as merely disconnected, so refuse it here.
    chosen_toolsets(settings)
    if settings.data_dir and not settings.data_dir.is_dir():
        raise BadInput(f"There is no folder {settings.data_dir}. Correct --data-dir.")
    if url is not None and (toolsets or demo or flags.data_dir):
        raise BadInput("With --url, give --toolsets, --demo and --data-dir to that server instead.")
    if url is not None and sec_contact:
        raise BadInput(f"With --url, set {CONTACT_VARIABLE} for that server instead.")
    if allow and (client != "claude-code" or only_print):
        raise BadInput("--allow changes Claude Code's settings: give claude-code, and no --print.")
    arguments = ["serve", "--transport", "stdio", *_places(settings, flags)]
    arguments += ["--toolsets", toolsets] if toolsets else []
    entry = local_entry(arguments + (["--demo"] if demo else []))
    is_claude = client in ("claude-desktop", "claude-code")
    # An env file is read at each start, so its contact is not copied into the entry.
    contact = settings.sec_contact if sec_contact or flags.env_file is None else None
    needs_contact = not (url or demo or settings.data_dir or settings.sec_contact)
    if needs_contact and is_claude and not only_print:
        known = registration.variables_in(config or registration.config_path(client))
        needs_contact = CONTACT_VARIABLE not in known
    if needs_contact and sec_contact is None and not (only_print or as_json) and sys.stdin.isatty():
        contact = _ask_for_contact(settings)
    if contact:
        entry["env"] = {CONTACT_VARIABLE: contact}
    offers = [CONTACT_OFFER] if needs_contact and not contact else []
    if not is_claude:
        if config:
            raise BadInput(f"The entry for {client} is only printed. Leave out --config.")
        _print_for(client, entry, url, settings, as_json)
        for offer in offers:
            note(offer)
        return
    if url is not None:
        entry = _remote(client, url, settings, flags)
    if only_print:
        print(json.dumps({"mcpServers": {NAME: entry}}, indent=2))
        return
    if url is None:
        # Windows would redirect a home that Claude Desktop's server created, out of our sight.
        make_folder(settings.home / "demo" if demo else settings.home)
    path = config or registration.config_path(client)
    backup = registration.register(path, entry)
    ticker = "ANVIL.DEMO" if demo else "AAPL"
    lines = [f'Registered in {path}. Restart {title_of(client)}, then say "analyse {ticker}".']
    lines += [f"The file as it was: {backup}"] if backup else []
    warnings = []
    if client == "claude-desktop":
        used = filter(None, (settings.data_dir, flags.env_file and flags.env_file.expanduser()))
        warnings = claude_desktop.warnings_for(settings.home, used)
    else:
        lines.append(_allow() if allow else OFFER)
    lines += [*offers, *(f"Warning: {warning}" for warning in warnings)]
    result = {"config": path, "backup": backup, "entry": entry, "warnings": warnings}
    show("\n".join(lines), result | {"allowed": allow}, as_json)


def _ask_for_contact(settings: Settings) -> str | None:
    while True:
        note(CONTACT_QUESTION)
        try:
            return settings.replace(sec_contact=sys.stdin.readline().strip() or None).sec_contact
        except BadInput as error:
            note(str(error))


def _print_for(
    editor: Editor, entry: dict[str, Any], url: str | None, settings: Settings, as_json: bool
) -> None:
    if url is None:
        config = editors.local_config(editor, entry)
    else:
        check_url(url)
        config = editors.remote_config(editor, url, with_token=settings.auth_token is not None)
    note(f"Add this to {editors.PLACES[editor]}, beside any other servers:")
    show(editors.text_of(editor, config), config, as_json)


def _allow() -> str:
    specs = (spec for toolset in module_names(tools) for spec in load(tools, toolset).TOOLS)
    path = registration.code_settings_path()
    backup = registration.allow_tools(path, sorted(s.name for s in specs if s.destructive))
    text = f"{path} allows {ALLOW_RULE}. Tools that overwrite or cancel something still ask."
    return text + (f"\nThe file as it was: {backup}" if backup else "")


def _remote(client: Client, url: str, settings: Settings, flags: MarketFlags) -> dict[str, Any]:
    check_url(url)
    if client == "claude-code":
        return remote_entry(url, with_token=settings.auth_token is not None)
    if settings.auth_token is not None and flags.env_file is None:
        raise BadInput(
            "Claude Desktop does not see your shell's variables. Put TRADINGAGENTS_AUTH_TOKEN in a "
            "file, and name it with --env-file."
        )
    # Desktop's config file can only start programs.
    env_file = ["--env-file", _absolute(flags.env_file)] if flags.env_file else []
    return local_entry(["relay", url, *env_file])


def _places(settings: Settings, flags: MarketFlags) -> list[str]:
    """Written out, since the client will not have this shell's variables."""
    places = {
        "--home": settings.home,
        "--data-dir": settings.data_dir,
        "--env-file": flags.env_file,
    }
    return [part for flag, path in places.items() if path for part in (flag, _absolute(path))]


def _absolute(path: Path) -> str:
    return str(path.expanduser().absolute())
