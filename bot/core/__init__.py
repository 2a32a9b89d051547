"""What games and features share: the game interface, access, rolling, history and approvals."""
