from airflow_service import airflow  # noqa: F401
from browser import page  # noqa: F401
