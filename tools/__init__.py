"""Development tools that ./dev and the tests share."""
