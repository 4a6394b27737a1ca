"""`python -m kinjoin` prints the path of the extension, for other DuckDB clients."""

from kinjoin import extension_path

print(extension_path())
