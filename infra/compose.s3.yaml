# Add this file to compose.yaml to keep the crawls in S3: Airflow and the Dask workers then share no folder of crawls.
# The `s3` service stands in for your own store. For Amazon's, drop it and AWS_ENDPOINT_URL.
x-bucket: &bucket
  THRESHR_HOME: s3://threshr/crawls
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_ACCESS_KEY_ID: threshr
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it to a long random string}
  AWS_DEFAULT_REGION: us-east-1

x-airflow: &airflow
  environment: *bucket
  volumes: !override
    - models:/models
    - dask:/dask:ro
    - airflow:/airflow
  depends_on:
    s3-bucket:
      condition: service_completed_successfully

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Later versions report their use by default. The Iceberg catalogue would be one more port, of no use here.
    command: server -dir=/data -s3 -s3.port.iceberg=0 -master.telemetry=false
    environment: *bucket
    volumes:
      - s3:/data

  s3-bucket:
    build:
      context: ..
      dockerfile: infra/Dockerfile
    restart: on-failure
    environment: *bucket
    command:
      - python
      - -c
      - |
        import boto3
        s3 = boto3.client("s3")
        if "threshr" not in [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]]:
            s3.create_bucket(Bucket="threshr")
    depends_on:
      - s3

  airflow-init: *airflow
  airflow-api-server: *airflow
  airflow-scheduler: *airflow
  airflow-dag-processor: *airflow

  dask-scheduler:
    volumes: !override
      - dask:/dask:ro

  dask-worker:
    environment: *bucket
    volumes: !override
      - models:/models
      - dask:/dask:ro

volumes:
  s3:
