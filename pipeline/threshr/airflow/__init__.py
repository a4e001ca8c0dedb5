"""The Airflow door. Importing this package, or its `home` or `local`, does not import Airflow."""
