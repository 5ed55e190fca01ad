#!/bin/sh
# embed.sh TABLE FILE...: prints a C file that holds the files, as declared in include/sagent/base/embedded.h.
set -eu
table=$1
shift
sha256=$(command -v sha256sum || echo 'shasum -a 256')

echo '#include "sagent/base/embedded.h"'
index=0
for file; do
    echo "static const unsigned char file${index}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
    index=$((index + 1))
done

echo "const EmbeddedFile ${table}[] = {"
index=0
for file; do
    echo "{\"$file\", (const char *)file$index, sizeof file$index - 1, \"$($sha256 <"$file" | cut -c 1-64)\"},"
    index=$((index + 1))
done
echo '{0}};'
