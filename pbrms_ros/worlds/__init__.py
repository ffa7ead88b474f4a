"""One adapter per simulator. Only this package imports one."""
