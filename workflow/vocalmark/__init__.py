"""From recordings of children to segments, features, cross-validated models and a report."""
