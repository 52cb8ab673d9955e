#!/bin/sh
# A harmless imitation of a dropper. 192.0.2.0/24 is reserved for documentation, so no host has it.
mkdir stage
printf '#!/bin/sh\necho "second stage: $*"\n' >stage/part
mv stage/part stage/payload
chmod 755 stage/payload
stage/payload 'two words' "$@"
rm stage/payload
nc -w 1 192.0.2.10 4444 </dev/null
exit 7
