#!/usr/bin/env bash
# Write a key and its certificate to one file, unless it exists: infra/dask-key.sh FILE
# A Dask cluster that takes it as its key, certificate and authority accepts only those who can read it.
set -euo pipefail
file=${1:?usage: $0 FILE}
[ ! -e "$file" ] || exit 0
umask 077
trap 'rm -f "$file.key" "$file.crt"' EXIT
# Nothing would renew it, so it must not expire. Delete the file and restart the cluster to replace it.
openssl ecparam -genkey -name prime256v1 -noout -out "$file.key"
openssl req -x509 -new -sha256 -key "$file.key" -subj /CN=threshr-dask -days 36500 -out "$file.crt"
cat "$file.crt" >>"$file.key"
mv "$file.key" "$file"
