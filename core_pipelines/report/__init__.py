"""`core report`: gather the findings, and fill one HTML page."""
