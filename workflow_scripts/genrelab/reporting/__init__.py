"""Tables, figures, the scorecard and the report page."""
