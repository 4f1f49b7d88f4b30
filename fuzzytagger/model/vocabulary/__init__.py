"""The words that photos can get: their hierarchy, spellings, languages and text vectors."""
