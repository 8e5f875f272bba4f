"""The review page, the SPARQL endpoint and the JSON routes; `hetnet.server.app` builds them.

Nothing is imported here, because every SPARQL worker process loads this package.
"""
