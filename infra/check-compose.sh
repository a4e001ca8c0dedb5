#!/usr/bin/env bash
# Validate compose.yaml with a compose client, and print it resolved, as JSON. It needs no Docker engine.
# Where there is no client, conda-forge's is installed, once.
set -euo pipefail
cd "$(dirname "$0")"
prefix=${THRESHR_SERVICE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/threshr}/compose

if docker compose version >/dev/null 2>&1; then
    client=(docker compose)
else
    client=("$prefix/bin/docker-compose")
    if [ -x "${client[0]}" ]; then
        :
    elif command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge docker-compose
    else
        python3 -m venv "$prefix-installer"
        "$prefix-installer/bin/pip" install --quiet --disable-pip-version-check py-rattler
        "$prefix-installer/bin/python" opensearch/install.py "$prefix" docker-compose
    fi >&2
fi
POSTGRES_PASSWORD=unused AIRFLOW_PASSWORD=unused AIRFLOW_JWT_SECRET=unused "${client[@]}" -f compose.yaml config --format json
