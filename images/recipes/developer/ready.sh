#!/bin/sh
# Each runtime is used once, so that its files are in the snapshot's page cache.
set -eu

cd "$(mktemp -d)"
echo '{}' >package.json
npm install --offline --no-audit --no-update-notifier --cache cache >/dev/null
python3 -B -c 'import pip._internal.commands.install, tarfile, venv, zipfile'
php -r ''
ruby -e ''
rm -r "$PWD"
