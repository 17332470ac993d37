"""From an instrument's readings back to the quantity that it measures."""
