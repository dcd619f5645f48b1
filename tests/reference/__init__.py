"""The bundled models in plain NumPy, sharing nothing with the engine."""
