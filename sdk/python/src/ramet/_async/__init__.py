"""The client, once for asyncio in _async, and once plain in _sync."""
