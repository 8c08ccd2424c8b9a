"""The public Python names: a thin front that adds printing, plots and notebook display to results."""
