"""Tell which published work a record or a reference means."""
