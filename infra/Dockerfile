# One image for Airflow and Dask, since a Dask client and its workers must run the same code. Build from the root.
FROM python:3.11-slim-bookworm

# Chromium renders pages that need JavaScript. LibreOffice reads .doc and .ppt files, and Tesseract scans.
# dask-key.sh runs openssl.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium libreoffice-writer libreoffice-impress openssl \
        tesseract-ocr \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
# infra/lock.sh writes the constraints. compose.yaml names psycopg2 as the driver, so it is asked for by name.
RUN pip install --no-cache-dir --constraint /source/infra/constraints.txt \
        "/source[semantic]" "apache-airflow[postgres]" psycopg2-binary \
    && useradd --uid 50000 --create-home threshr \
    && install -d -o threshr /crawls /models /dask /airflow /airflow/logs

ENV THRESHR_HOME=/crawls HF_HOME=/models AIRFLOW_HOME=/airflow AIRFLOW__CORE__DAGS_FOLDER=/source/dags
USER threshr
WORKDIR /crawls
