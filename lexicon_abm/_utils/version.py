"""The package's version, apart so that setup.cfg can read it without importing anything."""

VERSION = "0.4.0"
