"""Giving a table's grid its headers, labels, quantities and files."""
