"""Replies for a mock server's `pages`."""


def page(body, content_type="text/html", status=200, **headers):
    def reply(exchange):
        exchange.begin(status, content_type, **headers)
        exchange.send(body if isinstance(body, bytes) else body.encode())

    return reply
