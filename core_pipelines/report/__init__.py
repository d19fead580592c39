"""`core report`: gather the findings, lay out the plots, and fill one HTML page."""
