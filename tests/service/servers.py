"""Real servers for tests, on loopback ports that the system picks."""

import socket
import threading
from contextlib import contextmanager

import uvicorn


@contextmanager
def running(app):
    """Serve an ASGI application in a thread, and give its URL."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(10)
