"""What a report finds: the component, the mode, the cause, the service life and the recommendations."""
