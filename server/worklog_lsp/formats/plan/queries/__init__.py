"""Questions over the model, the project and git. Nothing here builds an edit."""
