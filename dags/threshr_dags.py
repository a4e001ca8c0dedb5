"""threshr's DAGs. To use them in an Airflow of your own, install threshr there and copy this file."""

from threshr.airflow.dags import crawl_dags

threshr_round, threshr_recrawl = crawl_dags(recrawl_schedule="@hourly")
