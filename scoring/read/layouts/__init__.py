"""Step 2: the layouts, each of which turns a document into photos, tags and numbers."""
