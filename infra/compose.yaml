# Airflow with Postgres, a Dask cluster and OpenSearch, on one machine. docs/production.md explains the three secrets.
# Ports are published on loopback only: this OpenSearch asks for no login.
name: threshr

x-threshr: &threshr
  build:
    context: ..
    dockerfile: infra/Dockerfile
  init: true
  restart: unless-stopped
  volumes:
    - crawls:/crawls
    - models:/models
    - dask:/dask:ro

# Dask runs code for whoever connects, and even a port that is not published is open to the users of a Linux host.
x-dask-tls: &dask-tls
  DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
  DASK_DISTRIBUTED__COMM__TLS__CA_FILE: /dask/key.pem
  DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT: /dask/key.pem
  DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT: /dask/key.pem
  DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT: /dask/key.pem
  DASK_DISTRIBUTED__ADMIN__LOW_LEVEL_LOG_LENGTH: "0"  # the log would keep a thousand tasks in memory

x-airflow: &airflow
  <<: *threshr
  volumes:
    - crawls:/crawls
    - models:/models
    - dask:/dask:ro
    - airflow:/airflow
  environment: &airflow-environment
    <<: *dask-tls
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres/airflow
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?set it to a long random string}
    AIRFLOW__API__BASE_URL: http://localhost:8080
    # Airflow's /docs and /redoc load scripts and fonts from other companies' servers.
    AIRFLOW__API__ENABLE_SWAGGER_UI: ${AIRFLOW__API__ENABLE_SWAGGER_UI:-False}
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow-api-server:8080/execution/
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__PARALLELISM: "8"
    # After a restart, the task that was running waits for this check. Airflow's default is five minutes.
    AIRFLOW__SCHEDULER__ORPHANED_TASKS_CHECK_INTERVAL: "15"
    THRESHR_DASK_SCHEDULER: tls://dask-scheduler:8786
    THRESHR_DEFAULTS: '{"index.backend": "opensearch", "index.url": "http://opensearch:9200"}'
    THRESHR_TOKEN: ${THRESHR_TOKEN:-}  # for Prometheus
  depends_on:
    airflow-init:
      condition: service_completed_successfully
    dask-key:
      condition: service_completed_successfully
    opensearch:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow]
      interval: 5s
      retries: 20

  airflow-init:
    <<: *airflow
    restart: "no"
    environment:
      <<: *airflow-environment
      AIRFLOW_PASSWORD: ${AIRFLOW_PASSWORD:?set it to the password that admin will have}
    command:
      - bash
      - -ec
      - |
        airflow db migrate
        python -c 'import json, os; print(json.dumps({"admin": os.environ["AIRFLOW_PASSWORD"]}))' \
          >/airflow/simple_auth_manager_passwords.json.generated
    depends_on:
      postgres:
        condition: service_healthy

  airflow-api-server:
    <<: *airflow
    command: airflow api-server
    ports:
      - 127.0.0.1:8080:8080

  airflow-scheduler:
    <<: *airflow
    command: airflow scheduler --skip-serve-logs

  airflow-dag-processor:
    <<: *airflow
    command: airflow dag-processor

  dask-key:
    <<: *threshr
    restart: "no"
    command: bash /source/infra/dask-key.sh /dask/key.pem
    volumes:
      - dask:/dask

  dask-scheduler:
    <<: *threshr
    command: dask scheduler --protocol tls --port 8786 --no-dashboard --preload threshr.execution.dask_preload
    environment: *dask-tls
    depends_on:
      dask-key:
        condition: service_completed_successfully

  dask-worker:
    <<: *threshr
    # Without a limit of its own, a worker gets the machine's memory divided by its cores.
    command: >-
      dask worker tls://dask-scheduler:8786 --nthreads 1 --memory-limit ${DASK_WORKER_MEMORY:-2GiB}
      --no-dashboard --preload threshr.execution.dask_preload
    environment:
      <<: *dask-tls
      DASK_DISTRIBUTED__WORKER__DAEMON: "False"  # some formats are read in a child process
      # threshr keeps nothing in a worker that Dask could spill, so a paused worker would never resume.
      DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE: "False"
    # Chromium's sandbox needs user namespaces, which Docker's default profile forbids. Compose reads the file,
    # relative to this one's folder, and sends it to the engine. See docs/production.md.
    # Beside Docker's default, it allows the namespaces of Chromium's sandbox. It refuses ptrace, 32-bit programs, and
    # sockets other than Unix, IP and two kinds of netlink.
    security_opt:
      - seccomp=${DASK_WORKER_SECCOMP:-./seccomp.json}
    deploy:
      replicas: 2
    depends_on:
      - dask-scheduler

  opensearch:
    image: opensearchproject/opensearch:3
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - opensearch:/usr/share/opensearch/data
    ports:
      - 127.0.0.1:9200:9200
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 60

volumes:
  airflow:
  crawls:
  dask:
  models:
  opensearch:
  postgres:
