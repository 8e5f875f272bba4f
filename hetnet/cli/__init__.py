"""The command line. Its modules import the library on first use, so --help is instant."""

from .app import main as main
