"""What a stage can search while it answers: the wiki, the web and the filings."""
