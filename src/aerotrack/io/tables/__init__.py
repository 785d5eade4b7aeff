"""The one reader of users' tables, however a person, a spreadsheet or another program saved them."""
