"""The `penumbra` command."""

import importlib
import os
import pkgutil
import sys
from typing import NoReturn

import click

from penumbra.cli import commands
from penumbra.common.errors import InputError


class _OnDemandGroup(click.Group):
    """Imports only the subcommand that is asked for, to keep the daemon small."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(commands.__path__)
        return sorted(module.name.replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command


@click.group(cls=_OnDemandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="penumbra-node")
def penumbra() -> None:
    """Report falls and daily actions without keeping or sending video."""


def main() -> NoReturn:
    try:
        sys.exit(penumbra.main(prog_name="penumbra", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "penumbra"
        _refuse(f"{error.format_message()} See '{path} --help'.")
    except InputError as error:
        _refuse(str(error))
    except click.Abort:
        sys.exit(130)
    except OSError as error:
        if error.filename is None:
            raise
        name = os.fsdecode(error.filename)
        _refuse(f"Cannot use {name}: {error.strerror}. Check the path and its permissions.")


def _refuse(message: str) -> NoReturn:
    click.echo(f"penumbra: {' '.join(message.splitlines())}", err=True)
    sys.exit(2)
