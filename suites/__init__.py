"""The bundled behaviours, one file each. docs/writing-a-behaviour.md shows how to add one."""
