"""The one fitter, for rules and for word learners. It knows neither."""
