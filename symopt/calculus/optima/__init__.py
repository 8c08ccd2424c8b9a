"""Global minima and maxima."""
