#!/usr/bin/env bash
# Run the services of compose.yaml on loopback, without containers: OpenSearch, a Dask cluster and Airflow (on SQLite).
#   infra/services.sh start    prints their addresses and Airflow's login once all are ready
#   infra/services.sh stop
# SERVICES_RUN is the folder for their state and logs. SERVICES_OPENSEARCH names an OpenSearch that is running already.
# THRESHR_HOME (a folder or s3://bucket/name) and AIRFLOW_PORT (default 8080; 0 is a free one) are passed on.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${SERVICES_RUN:=$root/.services}"
run=$(cd "$SERVICES_RUN" && pwd)
export PATH=$PATH:$root/.venv/bin THRESHR_HOME=${THRESHR_HOME:-$run/crawls}

# By its start time too, since the number in a stale pid file may have passed to another process.
stamp() { ps -o lstart=,stat= -p "$1" | awk '$NF !~ /^Z/ { $NF = ""; print }'; }
pid_of() { head -n 1 "$run/$1.pid"; }
is_running() { [ -s "$run/$1.pid" ] && [ "$(stamp "$(pid_of "$1")")" = "$(tail -n 1 "$run/$1.pid")" ]; }

launch() {
    local name=$1
    shift
    is_running "$name" && return
    (umask 077 && : >"$run/$name.log")  # Airflow's holds its password
    "$@" </dev/null >"$run/$name.log" 2>&1 &
    printf '%s\n%s\n' $! "$(stamp $! || echo ended)" >"$run/$name.pid"
}

await() {
    local began=$SECONDS
    until grep -q "$2" "$run/$1.log"; do
        if ! is_running "$1" || [ $((SECONDS - began)) -gt 660 ]; then
            echo "error: $1 did not start: $(tail -n 20 "$run/$1.log")" >&2
            exit 1
        fi
        sleep 0.5
    done
}

start() {
    trap stop EXIT
    # Dask runs code for whoever connects, and every user of this machine can reach loopback.
    "$root/infra/dask-key.sh" "$run/dask.pem"
    export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True
    export DASK_DISTRIBUTED__ADMIN__LOW_LEVEL_LOG_LENGTH=0  # the log would keep a thousand tasks in memory
    for setting in CA_FILE CLIENT__CERT SCHEDULER__CERT WORKER__CERT; do
        export "DASK_DISTRIBUTED__COMM__TLS__$setting=$run/dask.pem"
    done
    local private=(--protocol tls --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0
        --preload threshr.execution.dask_preload)
    mkdir -p "$run/dask-scheduler"
    launch dask-scheduler env TMPDIR="$run/dask-scheduler" dask scheduler --port 0 "${private[@]}"
    if [ -z "${SERVICES_OPENSEARCH:-}" ]; then
        touch "$run/owns-opensearch"
        SERVICES_OPENSEARCH=$(OPENSEARCH_PORT=${OPENSEARCH_PORT:-9200} "$root/infra/opensearch.sh" start)  # crawls keep the port
    fi
    await dask-scheduler 'Scheduler at:'
    THRESHR_DASK_SCHEDULER=$(grep -m 1 'Scheduler at:' "$run/dask-scheduler.log" | grep -o 'tls://.*')
    export THRESHR_DASK_SCHEDULER
    for worker in dask-worker-1 dask-worker-2; do
        mkdir -p "$run/$worker"
        launch $worker env TMPDIR="$run/$worker" DASK_DISTRIBUTED__WORKER__DAEMON=False dask worker "$THRESHR_DASK_SCHEDULER" \
            --nthreads 1 "${private[@]}"
    done
    launch airflow threshr airflow --port "${AIRFLOW_PORT:-8080}" \
        --set index.backend=opensearch --set index.url="$SERVICES_OPENSEARCH"
    await dask-worker-1 'Registered to:'
    await dask-worker-2 'Registered to:'
    await airflow '^Crawls:'
    trap - EXIT
    grep -E '^(Address|User|Password|Crawls):' "$run/airflow.log"
    printf 'Dask:     %s\nIndex:    %s\n' "$THRESHR_DASK_SCHEDULER" "$SERVICES_OPENSEARCH"
}

stop() {
    for name in airflow dask-worker-1 dask-worker-2 dask-scheduler; do
        if is_running $name; then
            kill "$(pid_of $name)"
            for _ in $(seq 200); do is_running $name || break; sleep 0.3; done
            ! is_running $name || kill -9 "$(pid_of $name)"
        fi
        rm -f "$run/$name.pid"
    done
    rm -f "$run/dask.pem"
    if [ -e "$run/owns-opensearch" ]; then
        "$root/infra/opensearch.sh" stop
        rm "$run/owns-opensearch"
    fi
}

case ${1:-} in
    start | stop) "$1" ;;
    *) echo "usage: $0 start|stop" >&2; exit 2 ;;
esac
