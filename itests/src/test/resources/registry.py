"""Serves the current folder in TLS, with world.pem and world.key, and notes each request's path and login in "seen"."""
import http.server
import ssl


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_request(self, *_):
        with open("seen", "a") as seen:
            print(self.path, self.headers["Authorization"], file=seen)


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("world.pem", "world.key")
context.set_alpn_protocols(["http/1.1"])
server = http.server.ThreadingHTTPServer(("203.0.113.10", 443), Handler)
server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
server.serve_forever()
