"""The entry point by which Airflow finds the plugin. `plugins/` is no package, so it is loaded by its path."""

from runpy import run_path

from threshr.shipped import shipped

ThreshrPlugin = run_path(str(shipped("plugins") / "airflow_plugin.py"), run_name=__name__)["ThreshrPlugin"]
