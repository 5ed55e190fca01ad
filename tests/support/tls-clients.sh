#!/usr/bin/env bash
# Runs in the sandbox: each HTTPS client of the image asks URL for /ITS-NAME. Most then fail on the
# answer; the server's log tells which of them accepted its certificate.
# Usage: tls-clients.sh URL
url=$1
work=$(mktemp -d)
mkdir -p "$work/lists/partial" "$work/codex"
echo "deb [trusted=yes] $url/apt ./" >"$work/sources.list"

try() { timeout 60 "$@" </dev/null >&2; }

try apt-get update -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o Acquire::Retries=0 -o APT::Sandbox::User=root
try curl -sS "$url/curl"
try git ls-remote "$url/git"
try node -e 'fetch(process.argv[1]).catch(error => console.error(error.cause.code))' "$url/node"
try npm view --no-update-notifier --fetch-retries 0 --registry "$url/npm/" probe
printf 'GET /openssl HTTP/1.0\r\n\r\n' |
    timeout 60 openssl s_client -quiet -verify_return_error -connect "${url#https://}" >&2
try pip download --disable-pip-version-check --retries 0 --dest "$work" --index-url "$url/pip" probe
try python3 -c 'import sys, urllib.request; urllib.request.urlopen(sys.argv[1])' "$url/python"
# pip's copy of requests is the same code, with certifi's bundle as its default.
try python3 -c 'import sys; from pip._vendor import requests; requests.get(sys.argv[1])' "$url/requests"
try env UV_HTTP_RETRIES=0 uv pip install --no-cache --target "$work/uv" --index-url "$url/uv" probe
try env ANTHROPIC_BASE_URL="$url/claude" ANTHROPIC_API_KEY=fake CLAUDE_CODE_MAX_RETRIES=0 \
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 claude -p hello
timeout 10 env CODEX_HOME="$work/codex" codex exec --skip-git-repo-check -c model_provider=scripted \
    -c "model_providers.scripted={name='scripted',base_url='$url/codex',request_max_retries=0,stream_max_retries=0}" \
    hello </dev/null >&2
exit 0
