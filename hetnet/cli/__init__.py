"""The command line. Its modules import the library on first use, so --help is instant."""

from hetnet.cli.app import main

__all__ = ["main"]
