"""The command line. Its modules import the library inside functions, so --help is instant."""

from hetnet.cli.app import main

__all__ = ["main"]
