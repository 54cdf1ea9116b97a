"""Read tables on PDF pages. We find the region and complete its ruling; Camelot builds and fills the grid."""
