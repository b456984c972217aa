"""What commands report: the scan, the status, the page."""
