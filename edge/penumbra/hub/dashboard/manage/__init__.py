"""What a manager changes: contacts, residents, the language and logins."""
