"""The report and the lab's page. Sections turn result tables into blocks, and `page` writes them out."""
