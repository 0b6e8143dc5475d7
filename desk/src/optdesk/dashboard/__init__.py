"""`optdesk serve`: pages made from the desk's own files, and the few things they can ask for."""
