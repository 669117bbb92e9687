"""Running pages' scripts in a browser, whose every request goes through the dispatcher."""
