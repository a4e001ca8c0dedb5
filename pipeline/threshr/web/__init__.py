"""The web door: one app, for `threshr serve` and for the Airflow plugin."""
