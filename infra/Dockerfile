# One image for Airflow and Dask, since a Dask client and its workers must run the same code. Build from the root.
FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir /source "apache-airflow[postgres]" \
    && useradd --uid 50000 --create-home threshr \
    && install -d -o threshr /crawls /airflow /airflow/logs

ENV THRESHR_HOME=/crawls AIRFLOW_HOME=/airflow AIRFLOW__CORE__DAGS_FOLDER=/source/dags
USER threshr
WORKDIR /crawls
