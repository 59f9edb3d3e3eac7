"""Each field's own file formats, as adapters over that field's library, which an extra installs."""
