"""Tables: finding them on PDF pages, and giving any grid its headers, labels, quantities and files."""
