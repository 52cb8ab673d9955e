embed(schema_1_sql queue/sqlite/schema-1.sql)
embed(statements_sql queue/sqlite/statements.sql)
embed(fetch_url_py fetch-url.py)

library(queue
    SOURCES queue/endings.c queue/hunts.c queue/leases.c queue/lists.c queue/outgoing.c queue/queue.c
            queue/sqlite/sqlite.c queue/storage.c queue/terms.c queue/tokens.c trees.c
    USES likeness stored SYSTEM schema_1_sql statements_sql sqlite3)
library(orders SOURCES fields.c order.c USES queue settings SYSTEM fetch_url_py)
library(service
    SOURCES api/batches.c api/cuckoo.c api/cuckoo_fields.c api/hunts.c api/results.c api/routes.c api/status.c
            api/submitting.c api/tasks.c
            folder/admission.c folder/inputs.c folder/outbox.c folder/watcher.c
            http/access.c http/body.c http/exchange.c http/gate.c http/listener.c http/packer.c http/server.c
            hunt/hunt.c hunt/hunter.c hunt/revision.c hunt/rule_files.c
            work/courier.c work/janitor.c work/job.c work/worker.c
            account.c log.c service.c settings.c supervisor.c
    USES orders results SYSTEM archive curl microhttpd)

share(openapi.yaml)
