"""Torg, by West End Games and Ulisses Spiele, with Benjamin Grant's Merits and Knacks."""
