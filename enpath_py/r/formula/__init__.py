"""R's model formulas. A formula is parsed and interpreted, and never run as Python."""
