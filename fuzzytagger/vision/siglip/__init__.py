"""SigLIP 2 as a feature set: its weights, their conversion, and the two towers."""
