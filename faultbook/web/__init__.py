"""The web page and the JSON API. Pages are rendered on the server, and load nothing from elsewhere."""
