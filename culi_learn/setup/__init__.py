"""Installing, uninstalling and checking the installation."""
