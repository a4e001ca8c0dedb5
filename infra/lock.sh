#!/usr/bin/env bash
# Pin the image's Python packages in infra/constraints.txt. Pins stay while they fit; pass --upgrade to raise them.
set -euo pipefail
cd "$(dirname "$0")/.."
printf '%s\n' 'apache-airflow[postgres]' psycopg2-binary |
    .venv/bin/uv pip compile --quiet pyproject.toml - --extra semantic --python-version 3.11 --python-platform x86_64-manylinux_2_36 \
        --only-binary :all: --no-annotate --custom-compile-command infra/lock.sh --output-file infra/constraints.txt "$@"
